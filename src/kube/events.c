#include "kube/events.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "decode/input.h"

enum {
    PROTOBUF_TYPE = 1,
    PROTOBUF_OBJECT = 2,
    PROTOBUF_OBJECT_BYTES = 1,
};

typedef struct {
    const Field *fields;
    json_t *object;
} EventReader;

static const Field *fields_for(void *context, const json_t *object, const json_t *list) {
    return ((EventReader *)context)->fields;
}

/* The Status in an error has none of the fields of the kind that is watched. */
static const Field *fields_once_typed(void *context, const json_t *event, const json_t *list) {
    const char *type = json_text_at(event, "type");
    return !type || text_equal(type, "ERROR") ? NULL : ((EventReader *)context)->fields;
}

static bool on_object(void *context, json_t *object, const json_t *list, Error *error) {
    EventReader *reader = context;
    if (reader->object)
        return error_failed(error, "a line holds more than one event");
    reader->object = json_incref(object);
    return true;
}

static json_t *read_object(Bytes bytes, const Field *fields, bool is_event, Error *error) {
    EventReader reader = {fields};
    const ObjectSink sink = {&reader, on_object,
                             .fields_for = is_event ? fields_once_typed : fields_for};
    if (decode_bytes(bytes.start, bytes.length, &sink, error) &&
        (reader.object || error_failed(error, "an event is empty")))
        return reader.object;
    json_decref(reader.object);
    return NULL;
}

static json_t *read_json(Bytes line, const Field *fields, Error *error) {
    const Field *envelope = MEMBERS({"type", FIELD_TEXT}, {"object", FIELD_OBJECT, fields});
    return read_object(line, envelope, true, error);
}

static json_t *read_protobuf(Bytes frame, const Field *fields, Error *error) {
    Bytes type = protobuf_member(frame, PROTOBUF_TYPE);
    Bytes bytes = protobuf_member(protobuf_member(frame, PROTOBUF_OBJECT), PROTOBUF_OBJECT_BYTES);
    json_t *object = read_object(bytes, fields, false, error);
    if (!object)
        return NULL;
    json_t *event = json_pack("{so}", "object", object);
    json_put_new(event, "type", json_stringn(type.start, type.length));
    return event;
}

static bool classify(const json_t *whole, Event *event, Error *error) {
    static const struct {
        const char *name;
        EventType type;
    } TYPES[] = {{"ADDED", EVENT_CHANGE},
                 {"MODIFIED", EVENT_CHANGE},
                 {"DELETED", EVENT_DELETION},
                 {"BOOKMARK", EVENT_BOOKMARK},
                 {"ERROR", EVENT_ERROR}};
    if (!json_is_object(json_at(whole, "object")))
        return error_failed(error, "an event has no object");
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (text_equal(json_text_at(whole, "type"), TYPES[i].name)) {
            *event = (Event){TYPES[i].type, json_incref(json_at(whole, "object"))};
            return true;
        }
    }
    return error_failed(error, "an event is of no known type");
}

/* Returns the length of the first event with its framing, which may be more than has come. */
static size_t first_length(Bytes stream, bool is_json) {
    uint32_t length;
    if (is_json) {
        const char *end = memchr(stream.start, '\n', stream.length);
        return 1 + (end ? (size_t)(end - stream.start) : stream.length);
    }
    if (stream.length < sizeof length)
        return sizeof length;
    memcpy(&length, stream.start, sizeof length);
    return sizeof length + ntohl(length);
}

bool events_take(Bytes *stream, const Field *fields, Event *event, Error *error) {
    *event = (Event){EVENT_INCOMPLETE};
    /* JSON may have empty lines between its events. No length that is allowed starts like one. */
    while (stream->length && isspace((unsigned char)*stream->start))
        *stream = (Bytes){stream->start + 1, stream->length - 1};
    bool is_json = stream->length && *stream->start == '{';
    size_t length = first_length(*stream, is_json), prefix = is_json ? 0 : sizeof(uint32_t);
    if (!input_check_size(length, 0, error))
        return false;
    if (length > stream->length)
        return true;
    const Bytes frame = {stream->start + prefix, length - prefix};
    *stream = (Bytes){stream->start + length, stream->length - length};
    json_t *whole = (is_json ? read_json : read_protobuf)(frame, fields, error);
    bool ok = whole && classify(whole, event, error);
    json_decref(whole);
    return ok;
}
