/* Reads a reply of Prometheus's query API, one series at a time. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

typedef struct {
    int64_t at;
    double value; /* may be NaN or infinite */
} Sample;

typedef struct {
    json_t *labels;
    LIST(Sample) samples;
} Series;

/* The series is borrowed for the call. */
typedef struct {
    void (*take)(void *context, const Series *series);
    void *context;
} SeriesSink;

/* Fails unless the reply is whole, says "success" and warns of nothing missing. That may show only
 * at its end, so on failure drop all that the sink was given. No error repeats `token`.
 * `lacks_store` says that all that is wrong is that Thanos has no store for those times. */
bool reply_read(const Buffer *body, const char *token, SeriesSink sink, bool *lacks_store,
                Error *error);
