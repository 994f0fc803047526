/* What the two decoders share. */
#pragma once

#include "decode/decode.h"

/* A stream with its current chunk, so that a look at its start consumes nothing. */
typedef struct {
    FILE *stream;
    unsigned char chunk[64 * 1024];
    size_t length; /* of the chunk; 0 at the end of the stream */
} Input;

bool input_advance(Input *input, Error *error);

/* Returns false with the cause if an object of this size must be refused. */
bool input_check_size(size_t bytes, size_t values, Error *error);

bool decode_json(Input *input, const ObjectSink *sink, Error *error);
bool decode_yaml(Input *input, const ObjectSink *sink, Error *error);
