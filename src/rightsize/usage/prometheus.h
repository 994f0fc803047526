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
    bool takes_only_get, takes_no_options; /* learned from its refusals */

    bool has_date; /* its last reply had a Date header */
    int64_t skew;  /* see skew_of */

    bool cannot_split;    /* retry even a failure that a shorter range might avoid */
    bool was_too_large;   /* the last query failed, and a shorter range might succeed */
    bool lacked_store;    /* it failed since Thanos has no store for its times */
    size_t largest_reply; /* in bytes, since the caller last zeroed it */
} Prometheus;

/* Sends nothing yet. Close it even if this fails. */
bool prometheus_open(Prometheus *prometheus, const Platform *platform,
                     const PrometheusOptions *options, Error *error);
void prometheus_close(Prometheus *prometheus);

/* The times at which a query is evaluated. With no step it is an instant query, at `last`. */
typedef struct {
    int64_t first, last, step;
} QueryTimes;

/* On failure, drop all that the sink was given. */
bool prometheus_query(Prometheus *prometheus, const char *query, QueryTimes times, SeriesSink sink,
                      Error *error);
