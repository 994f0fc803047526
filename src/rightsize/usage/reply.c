/* A reply may hold millions of samples, too many to build a tree of. Its shape, by depth:
 *
 *   {"status": "success", "warnings": ["..."],
 *    "data": {"result": [{"metric": {"pod": "a"}, "values": [[1700000000, "0.5"]]}]}}
 *    1        2          3 4         5                       5 6
 *
 * An instant query has "value", a single pair, in place of "values". */
#include "rightsize/usage/reply.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/yajl.h"
#include "http/excerpt.h"

enum {
    RESULT_DEPTH = 3,
    SERIES_DEPTH = 4,
    LABELS_DEPTH = 5,
    DEEPEST = 32
};

typedef struct {
    SeriesSink sink;
    const char *token;
    Arena arena;
    int depth;
    Buffer keys[DEEPEST + 1]; /* the last that was seen at each depth */
    Buffer text;
    Series series;
    int64_t sample_time;
    bool has_result, is_success, lacks_store;
    const char *problem;
} Parser;

static bool is_under(const Parser *parser, int depth, const char *key) {
    return parser->depth >= depth && text_equal(buffer_text(&parser->keys[depth]), key);
}

static bool is_in_result(const Parser *parser) {
    return is_under(parser, 1, "data") && is_under(parser, 2, "result");
}

static bool is_in_sample(const Parser *parser) {
    return (is_under(parser, SERIES_DEPTH, "values") || is_under(parser, SERIES_DEPTH, "value")) &&
           is_in_result(parser);
}

static const char *terminated(Buffer *buffer, const void *bytes, size_t length) {
    buffer_clear(buffer);
    buffer_append(buffer, bytes, length);
    return buffer_text(buffer);
}

static int on_number(void *context, const char *digits, size_t length) {
    Parser *parser = context;
    double seconds = strtod(terminated(&parser->text, digits, length), NULL);
    parser->sample_time = fabs(seconds) < 1e15 ? (int64_t)seconds : 0;
    return true;
}

static void add_sample(Parser *parser, const char *text) {
    char *end;
    double value = strtod(text, &end);
    LIST_PUSH(&parser->arena, parser->series.samples,
              (Sample){parser->sample_time, *text && !*end ? value : NAN});
}

static void note_problem(Parser *parser, const char *meaning, const char *text) {
    Arena *arena = &parser->arena;
    if (!parser->problem)
        parser->problem =
            arena_format(arena, "%s: %s", meaning, excerpt_of(arena, text, parser->token));
}

static void note_warning(Parser *parser, const char *warning) {
    if (strstr(warning, "No StoreAPIs matched"))
        parser->lacks_store = true;
    else if (!text_starts_with(warning,
                               "PromQL info")) /* a hint about the query, not missing data */
        note_problem(parser, "the reply may be partial", warning);
}

static int on_string(void *context, const unsigned char *bytes, size_t length) {
    Parser *parser = context;
    const char *text = terminated(&parser->text, bytes, length);
    if (is_in_sample(parser))
        add_sample(parser, text);
    else if (parser->depth == LABELS_DEPTH && is_under(parser, SERIES_DEPTH, "metric"))
        json_put_text(parser->series.labels, buffer_text(&parser->keys[LABELS_DEPTH]), text);
    else if (is_under(parser, 1, "status"))
        parser->is_success = text_equal(text, "success");
    else if (is_under(parser, 1, "error"))
        note_problem(parser, "the query failed", text);
    else if (is_under(parser, 1, "warnings"))
        note_warning(parser, text);
    return true;
}

static int on_boolean(void *context, int value) {
    Parser *parser = context;
    if (value && is_under(parser, 1, "isPartial")) /* VictoriaMetrics */
        parser->problem = "the reply is partial";
    return true;
}

/* Google's frontend, and old versions of Thanos and Cortex, give null for no series. */
static int on_null(void *context) {
    Parser *parser = context;
    parser->has_result |= parser->depth == RESULT_DEPTH - 1 && is_in_result(parser);
    return true;
}

static int on_key(void *context, const unsigned char *bytes, size_t length) {
    Parser *parser = context;
    terminated(&parser->keys[parser->depth], bytes, length);
    return true;
}

static int on_start(void *context) {
    Parser *parser = context;
    if (parser->depth == DEEPEST)
        return false;
    buffer_clear(&parser->keys[++parser->depth]);
    parser->has_result |= parser->depth == RESULT_DEPTH && is_in_result(parser);
    return true;
}

static int on_end(void *context) {
    Parser *parser = context;
    if (parser->depth == SERIES_DEPTH && is_in_result(parser)) {
        parser->sink.take(parser->sink.context, &parser->series);
        json_object_clear(parser->series.labels);
        parser->series.samples.count = 0;
    }
    parser->depth--;
    return true;
}

bool reply_read(const Buffer *body, const char *token, SeriesSink sink, bool *lacks_store,
                Error *error) {
    static const yajl_callbacks CALLBACKS = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_start,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_start,
        .yajl_end_array = on_end,
    };
    Parser parser = {sink, token, .series.labels = json_object()};
    yajl_handle yajl = yajl_open(&CALLBACKS, &parser);
    if (yajl_parse(yajl, (const unsigned char *)buffer_text(body), body->length) !=
            yajl_status_ok ||
        yajl_complete_parse(yajl) != yajl_status_ok)
        parser.problem = "the reply is not JSON, or was cut short";
    else if (!parser.problem && !(parser.is_success && parser.has_result))
        parser.problem = "the reply is not that of Prometheus's query API";
    *lacks_store = parser.lacks_store && !parser.problem;
    if (*lacks_store)
        parser.problem = "Thanos has no store for those times";
    bool ok = !parser.problem || error_failed(error, "%s", parser.problem);

    yajl_free(yajl);
    for (size_t i = 0; i < COUNT_OF(parser.keys); i++)
        buffer_free(&parser.keys[i]);
    buffer_free(&parser.text);
    json_decref(parser.series.labels);
    arena_free(&parser.arena);
    return ok;
}
