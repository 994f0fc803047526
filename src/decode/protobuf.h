/* Kubernetes' protobuf, read into the objects that its JSON would give. A server encodes it several
 * times faster, and what a table of fields does not name is skipped unparsed. */
#pragma once

#include "decode/decode.h"

typedef struct {
    const char *start;
    size_t length;
} Bytes;

/* An object or a list comes in an envelope that names its kind. */
bool protobuf_has_envelope(Bytes bytes);
bool protobuf_decode(Bytes bytes, const ObjectSink *sink, Error *error);

/* The text or message that has this number in `message`. It is empty if there is none. */
Bytes protobuf_member(Bytes message, uint32_t tag);
