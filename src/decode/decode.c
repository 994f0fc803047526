#include "decode/decode.h"

#include <ctype.h>
#include <string.h>

#include "decode/input.h"
#include "decode/protobuf.h"

/* Returns the last byte of the comment that starts here, or NULL if there is none. */
static const char *end_of_comment(const char *at, const char *end) {
    if (end - at < 2 || at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return NULL;
    const char *closing = at[1] == '/' ? "\n" : "*/";
    const char *found = memmem(at + 2, (size_t)(end - at - 2), closing, strlen(closing));
    return found ? found + strlen(closing) - 1 : NULL;
}

/* JSON opens with brackets and then a quoted key. YAML's flow style need not quote its keys. */
static bool is_plain_json(const Input *input) {
    bool opened = false;
    for (const char *at = input->chunk, *end = at + input->length; at < end; at++) {
        const char *comment_end = end_of_comment(at, end);
        if (comment_end)
            at = comment_end;
        else if (*at == '{' || *at == '[')
            opened = true;
        else if (!isspace((unsigned char)*at))
            return opened && (*at == '"' || *at == '}' || *at == ']');
    }
    return opened;
}

bool decode_stream(FILE *stream, const ObjectSink *sink, Error *error) {
    Input input = {stream};
    bool ok = input_advance(&input, INPUT_CHUNK_BYTES, error) &&
              (is_plain_json(&input) ? decode_json : decode_yaml)(&input, sink, error);
    free(input.chunk);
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
