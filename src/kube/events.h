/* Cuts the stream of a watch into events. JSON has a line for each, and protobuf a length before
 * each. */
#pragma once

#include "decode/protobuf.h"

typedef enum {
    EVENT_INCOMPLETE, /* more bytes must come first */
    EVENT_CHANGE,
    EVENT_DELETION,
    EVENT_BOOKMARK,
    EVENT_ERROR, /* the object is a Status */
} EventType;

typedef struct {
    EventType type;
    json_t *object; /* owned */
} Event;

/* Reads the first event, and takes it off the front of `stream`. */
bool events_take(Bytes *stream, const Field *fields, Event *event, Error *error);
