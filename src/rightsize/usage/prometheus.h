/* A client of the query API that Prometheus and Thanos share. */
#pragma once

#include "http/http.h"
#include "rightsize/usage/reply.h"

typedef struct {
    const char *url;
    const char *token_file, *authority_file; /* NULL for none */
    int64_t timeout_seconds;
} PrometheusOptions;

typedef struct {
    Arena arena;
    const PrometheusOptions *options;
    Http *http;
    HttpResponse response;
    bool takes_only_get, takes_no_options;

    bool has_told_time; /* in the Date of its last reply */
    int64_t skew;       /* see skew_of */

    bool is_patient;      /* if set, what may be a refusal for size is tried again as it is */
    bool was_too_much;    /* the last query failed in a way that a shorter range might not */
    bool lacked_store;    /* it failed since Thanos has no store for its times */
    size_t largest_reply; /* in bytes, since the caller last zeroed it */
} Prometheus;

/* Sends nothing yet. Close it even if this fails. */
bool prometheus_open(Prometheus *prometheus, const PrometheusOptions *options, Error *error);
void prometheus_close(Prometheus *prometheus);

/* The times at which a query is evaluated. With no step it is an instant query, at `last`. */
typedef struct {
    int64_t first, last, step;
} QueryTimes;

/* On failure, drop all that the sink was given. */
bool prometheus_query(Prometheus *prometheus, const char *query, QueryTimes times, SeriesSink sink,
                      Error *error);
