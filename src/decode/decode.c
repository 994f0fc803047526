#include "decode/decode.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "decode/input.h"
#include "decode/protobuf.h"

bool input_advance(Input *input, Error *error) {
    input->length = fread(input->chunk, 1, sizeof input->chunk, input->stream);
    return !ferror(input->stream) || error_input(error, "could not read: %s", strerror(errno));
}

bool input_check_size(size_t bytes, size_t values, Error *error) {
    if (bytes > (size_t)DECODE_MAX_OBJECT_MIB << 20)
        return error_input(error, "an object is larger than %d MiB", DECODE_MAX_OBJECT_MIB);
    return values <= DECODE_MAX_VALUES ||
           error_input(error, "an object holds more than %d values", DECODE_MAX_VALUES);
}

/* JSON opens with brackets and then a quoted key. YAML's flow style need not quote its keys. */
static bool is_plain_json(const Input *input) {
    bool opened = false;
    for (size_t i = 0; i < input->length; i++) {
        unsigned char c = input->chunk[i];
        if (c == '{' || c == '[')
            opened = true;
        else if (!isspace(c))
            return opened && (c == '"' || c == '}' || c == ']');
    }
    return opened;
}

bool decode_stream(FILE *stream, const ObjectSink *sink, Error *error) {
    Input *input = memory_zeroed(sizeof *input);
    input->stream = stream;
    bool ok = input_advance(input, error) &&
              (is_plain_json(input) ? decode_json : decode_yaml)(input, sink, error);
    free(input);
    return ok;
}

bool decode_bytes(const char *bytes, size_t length, const ObjectSink *sink, Error *error) {
    if (protobuf_has_envelope((Bytes){bytes, length}))
        return protobuf_decode((Bytes){bytes, length}, sink, error);
    FILE *stream = memory_require(fmemopen((char *)bytes, length, "r"));
    bool ok = decode_stream(stream, sink, error);
    fclose(stream);
    return ok;
}

static bool keep_only_object(void *context, json_t *object, const json_t *list, Error *error) {
    json_t **kept = context;
    if (*kept || list)
        return error_input(error, "there should be one object here, not several");
    *kept = json_incref(object);
    return true;
}

json_t *decode_single(const char *bytes, size_t length, Error *error) {
    json_t *object = NULL;
    const ObjectSink sink = {.context = &object, .on_object = keep_only_object};
    if (decode_bytes(bytes, length, &sink, error))
        return object ? object : json_object();
    json_decref(object);
    return NULL;
}
