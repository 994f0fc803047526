/* Reads JSON, YAML or Kubernetes' protobuf as a stream of objects, holding one at a time.
 *
 * The input is any number of documents. A document is an object, an array of objects, or a list:
 * an object with an array named "items". Numbers that are not plain integers arrive as text, so a
 * quantity such as 0.1 loses nothing. No error quotes the input. */
#pragma once

#include <stdio.h>

#include "decode/fields.h"

enum {
    DECODE_MAX_DEPTH = 100,
    DECODE_MAX_OBJECT_MIB = 16,  /* the API server stores no object above 1.5 MiB */
    DECODE_MAX_VALUES = 1000000, /* in one object, with YAML aliases expanded */

    /* What aliases may add to a whole stream, so that a small file cannot cost hours. */
    DECODE_MAX_ALIASED_VALUES = 20 * DECODE_MAX_VALUES,
    DECODE_MAX_ALIASED_MIB = 1024,

    /* Values under an anchor stay in memory until their document ends. */
    DECODE_MAX_ANCHORED_VALUES = DECODE_MAX_VALUES,
    DECODE_MAX_ANCHORED_MIB = 64,
};

/* Every json_t is borrowed for the call. `list` is what came before "items", or NULL. */
typedef struct {
    void *context;
    bool (*on_object)(void *context, json_t *object, const json_t *list, Error *error);

    /* Optional. Called with the rest of a list once its items have been read. */
    bool (*on_list)(void *context, const json_t *list, Error *error);

    /* Returns the fields to keep of a partly read object, or NULL if its kind is not known yet.
     * Protobuf needs it. For JSON and YAML it is optional, and only saves work. */
    const Field *(*fields_for)(void *context, const json_t *object, const json_t *list);

    /* Optional. Called when a document turns out to be an array, which may be empty. */
    void (*on_array)(void *context);
} ObjectSink;

/* Errors start with the line, as in "line 12: ...". */
bool decode_stream(FILE *stream, const ObjectSink *sink, Error *error);

/* The same for a server's reply, which may also be protobuf. */
bool decode_bytes(const char *bytes, size_t length, const ObjectSink *sink, Error *error);

/* Reads input that should be one object, and returns it owned. No input gives an empty object. */
json_t *decode_single(const char *bytes, size_t length, Error *error);
