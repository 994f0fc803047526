/* What the decoders share. */
#pragma once

#include "decode/decode.h"

enum {
    INPUT_CHUNK_BYTES = 64 << 10
};

/* A stream with its current chunk, so that its start can be inspected without consuming it. */
typedef struct {
    FILE *stream;
    char *chunk;
    size_t length;                     /* of the chunk; 0 at the end of the stream */
    size_t bytes_before, lines_before; /* the start of the chunk */
    size_t lines, counted_to;          /* within the chunk */
} Input;

/* Replaces the chunk with the next, of at most `size` bytes. */
bool input_advance(Input *input, size_t size, Error *error);

/* The line, from 1, of an offset in the chunk. Offsets must not decrease from call to call. */
size_t input_line_at(Input *input, size_t offset);

/* Returns false with the cause if an object of this size must be refused. */
bool input_check_size(size_t bytes, size_t values, Error *error);

bool decode_json(Input *input, const ObjectSink *sink, Error *error);
bool decode_yaml(Input *input, const ObjectSink *sink, Error *error);
