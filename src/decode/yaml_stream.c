/* Builds objects from libyaml's events, with anchors, aliases and merge keys. An alias shares the
 * value of its anchor, so an object is measured in full before anything is copied. */
#include <string.h>
#include <yaml.h>

#include "base/text.h"
#include "decode/syntax_hints.h"

enum {
    MOST_DIRECTIVES = 100 /* libyaml compares each %TAG with all before it */
};

typedef struct {
    const ObjectSink *sink;
    Error *error;
    Input *input;
    size_t input_offset;
    bool input_failed;

    yaml_parser_t parser;
    yaml_event_t event;
    json_t *anchors; /* name -> [value, how many values it holds, its depth, its bytes] */

    size_t bytes_read, object_start; /* of the input */
    size_t values, aliased_bytes;    /* of this object */
    struct {
        size_t values, bytes;
    } anchored,  /* in this document */
        aliased; /* in the whole stream */
    int deepest, open_anchors;
} Decoder;

static size_t object_bytes(const Decoder *decoder) {
    return decoder->bytes_read - decoder->object_start + decoder->aliased_bytes;
}

static int read_input(void *context, unsigned char *bytes, size_t size, size_t *length) {
    Decoder *decoder = context;
    Input *input = decoder->input;
    if (decoder->input_offset == input->length && input->length) {
        decoder->input_offset = 0;
        const yaml_parser_t *parser = &decoder->parser;
        decoder->input_failed =
            !input_advance(input, INPUT_CHUNK_BYTES, decoder->error) ||
            !input_check_size(object_bytes(decoder), 0, decoder->error) ||
            !(parser->tag_directives.top - parser->tag_directives.start <= MOST_DIRECTIVES ||
              error_input(decoder->error, "there are more than %d directives", MOST_DIRECTIVES));
    }
    *length = MIN(size, input->length - decoder->input_offset);
    memcpy(bytes, input->chunk + decoder->input_offset, *length);
    decoder->input_offset += *length;
    decoder->bytes_read += *length;
    return !decoder->input_failed;
}

static size_t event_line(const Decoder *decoder) {
    return decoder->event.start_mark.line + 1;
}

static bool fail_here(Decoder *decoder) {
    return error_wrap(decoder->error, "line %zu", event_line(decoder));
}

static bool refuse(Decoder *decoder, const char *problem) {
    error_set(decoder->error, ERROR_INPUT, "%s", problem);
    return fail_here(decoder);
}

/* JSON with a byte-order mark, such as any in UTF-16, is read as YAML. These are the two errors
 * that valid JSON can then cause. */
static const char *hint_for(const char *problem) {
    return strstr(problem, "<document start>") || strstr(problem, "Unicode character escape")
               ? "; if this is JSON, save it as UTF-8 without a byte-order mark"
               : "";
}

static bool next_event(Decoder *decoder) {
    const yaml_parser_t *parser = &decoder->parser;
    yaml_event_delete(&decoder->event);
    if (yaml_parser_parse(&decoder->parser, &decoder->event))
        return true;
    if (parser->error == YAML_MEMORY_ERROR)
        memory_exhausted();
    if (decoder->input_failed)
        return error_wrap(decoder->error, "line %zu", parser->mark.line + 1);
    if (parser->error == YAML_READER_ERROR)
        return error_input(decoder->error, "byte %zu: not UTF-8 or UTF-16 text: %s",
                           parser->problem_offset + 1, parser->problem);
    size_t line = parser->problem_mark.line + 1;
    error_set(decoder->error, ERROR_INPUT, "line %zu: not valid YAML: %s%s%s%s", line,
              parser->problem, parser->context ? " " : "", text_or(parser->context, ""),
              hint_for(parser->problem));
    return syntax_hints_explain(decoder->input, line, HINTS_FOR_YAML, decoder->error);
}

/* Only spellings that print back unchanged get a type, so "007" and "True" stay text. */
static json_t *scalar_value(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.plain_implicit) {
        int64_t integer;
        if (!*text || text_equal(text, "~") || strcasecmp(text, "null") == 0)
            return json_null();
        if (text_equal(text, "true") || text_equal(text, "false"))
            return json_boolean(*text == 't');
        if (text_equal(text, "0") ||
            (!strchr("+0", text[*text == '-']) && text_to_integer(text, &integer)))
            return json_integer(strtoll(text, NULL, 10));
    }
    return json_stringn_nocheck(text, event->data.scalar.length);
}

static bool count_values(Decoder *decoder, size_t values, int depth) {
    decoder->values += values;
    decoder->anchored.values += decoder->open_anchors ? values : 0;
    decoder->deepest = MAX(decoder->deepest, depth);
    if (depth > DECODE_MAX_DEPTH) {
        error_set(decoder->error, ERROR_INPUT, "nested more than %d deep", DECODE_MAX_DEPTH);
        return fail_here(decoder);
    }
    return input_check_size(object_bytes(decoder), decoder->values, decoder->error) ||
           fail_here(decoder);
}

static bool check_aliases(Decoder *decoder) {
    Error *error = decoder->error;
    if (decoder->aliased.values > DECODE_MAX_ALIASED_VALUES)
        error_set(error, ERROR_INPUT, "aliases add more than %d values", DECODE_MAX_ALIASED_VALUES);
    else if (decoder->aliased.bytes > (size_t)DECODE_MAX_ALIASED_MIB << 20)
        error_set(error, ERROR_INPUT, "aliases add more than %d MiB", DECODE_MAX_ALIASED_MIB);
    else if (decoder->anchored.values > DECODE_MAX_ANCHORED_VALUES)
        error_set(error, ERROR_INPUT, "anchors hold more than %d values",
                  DECODE_MAX_ANCHORED_VALUES);
    else if (decoder->anchored.bytes > (size_t)DECODE_MAX_ANCHORED_MIB << 20)
        error_set(error, ERROR_INPUT, "anchors hold more than %d MiB", DECODE_MAX_ANCHORED_MIB);
    else
        return true;
    return fail_here(decoder);
}

static json_t *read_alias(Decoder *decoder, int depth) {
    json_t *value;
    json_int_t values, height, bytes;
    json_t *anchor = json_at(decoder->anchors, (const char *)decoder->event.data.alias.anchor);
    if (json_unpack(anchor, "[oIII]", &value, &values, &height, &bytes) != 0) {
        refuse(decoder, "an alias has no anchor before it");
        return NULL;
    }
    decoder->aliased_bytes += (size_t)bytes;
    decoder->aliased.bytes += (size_t)bytes;
    decoder->aliased.values += (size_t)values;
    return count_values(decoder, (size_t)values, depth + (int)height) && check_aliases(decoder)
               ? json_incref(value)
               : NULL;
}

static json_t *read_value(Decoder *decoder, int depth);
static bool read_items(Decoder *decoder, const json_t *list);

static bool read_sequence(Decoder *decoder, json_t *array, int depth) {
    while (next_event(decoder)) {
        if (decoder->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (json_array_append_new(array, read_value(decoder, depth + 1)) != 0)
            return false;
    }
    return false;
}

/* `<<` takes a map or a list of maps. The map's own keys win, and then the earlier source. */
static bool merge(Decoder *decoder, json_t *map, json_t *sources) {
    if (!json_is_array(sources))
        return json_object_update_missing(map, sources) == 0 ||
               refuse(decoder, "a merge key (<<) needs a map or a list of maps");
    size_t i;
    json_t *source;
    json_array_foreach (sources, i, source)
        if (!merge(decoder, map, source))
            return false;
    return true;
}

static bool apply_merge_key(Decoder *decoder, json_t *map) {
    json_t *sources = json_incref(json_object_get(map, "<<"));
    json_object_del(map, "<<");
    bool ok = merge(decoder, map, sources);
    json_decref(sources);
    return ok;
}

static bool is_plain(const yaml_event_t *event) {
    return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static bool check_key(Decoder *decoder, const json_t *map, int depth) {
    const yaml_event_t *event = &decoder->event;
    if (event->type != YAML_SCALAR_EVENT)
        return refuse(decoder, "a key should be text");
    const char *name = (const char *)event->data.scalar.value;
    /* A key indented with such characters falls outside its map, and would be silently dropped. */
    const char *invisible =
        is_plain(event) ? syntax_hints_name_invisible(name, strlen(name)) : NULL;
    if (invisible)
        error_set(decoder->error, ERROR_INPUT, "a key starts with %s", invisible);
    else if (json_object_get(map, name))
        error_set(decoder->error, ERROR_INPUT, "the key \"%.60s\" appears twice%s", name,
                  depth == 1 ? "; separate documents with a line of ---" : "");
    else
        return true;
    return fail_here(decoder);
}

/* At depth 1, the "items" of the map go to the sink, and leave a null behind. */
static bool read_member(Decoder *decoder, json_t *map, int depth, bool *is_list) {
    char *key = memory_require(strdup((const char *)decoder->event.data.scalar.value));
    bool ok = next_event(decoder);
    if (ok && is_list && text_equal(key, "items") &&
        decoder->event.type == YAML_SEQUENCE_START_EVENT) {
        *is_list = true;
        ok = read_items(decoder, map) && json_object_set_new(map, key, json_null()) == 0;
    } else if (ok) {
        ok = json_object_set_new_nocheck(map, key, read_value(decoder, depth + 1)) == 0;
    }
    free(key);
    return ok;
}

static bool read_mapping(Decoder *decoder, json_t *map, int depth, bool *is_list) {
    bool merges = false;
    while (next_event(decoder)) {
        const yaml_event_t *event = &decoder->event;
        if (event->type == YAML_MAPPING_END_EVENT)
            return !merges || apply_merge_key(decoder, map);
        if (!check_key(decoder, map, depth))
            return false;
        merges |= is_plain(event) && text_equal((const char *)event->data.scalar.value, "<<");
        if (!read_member(decoder, map, depth, is_list))
            return false;
    }
    return false;
}

static json_t *read_node(Decoder *decoder, int depth) {
    if (!count_values(decoder, 1, depth) || !check_aliases(decoder))
        return NULL;
    if (decoder->event.type == YAML_SCALAR_EVENT)
        return scalar_value(&decoder->event);
    bool is_map = decoder->event.type == YAML_MAPPING_START_EVENT;
    json_t *value = is_map ? json_object() : json_array();
    if (is_map ? read_mapping(decoder, value, depth, NULL) : read_sequence(decoder, value, depth))
        return value;
    json_decref(value);
    return NULL;
}

static const yaml_char_t *event_anchor(const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT)
        return event->data.scalar.anchor;
    return event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                   : event->data.sequence_start.anchor;
}

/* Reads the value that starts at the current event, and returns it owned. */
static json_t *read_value(Decoder *decoder, int depth) {
    if (decoder->event.type == YAML_ALIAS_EVENT)
        return read_alias(decoder, depth);
    if (!event_anchor(&decoder->event))
        return read_node(decoder, depth);

    char *name = memory_require(strdup((const char *)event_anchor(&decoder->event)));
    size_t values_before = decoder->values;
    size_t start = decoder->event.start_mark.index, aliased_before = decoder->aliased_bytes;
    int deepest_before = decoder->deepest;
    decoder->deepest = depth;
    decoder->open_anchors++;
    json_t *value = read_node(decoder, depth);
    decoder->open_anchors--;
    if (value) {
        size_t written = decoder->event.end_mark.index - start;
        size_t bytes = written + decoder->aliased_bytes - aliased_before;
        decoder->anchored.bytes += decoder->open_anchors ? 0 : written;
        json_object_set_new(decoder->anchors, name,
                            json_pack("[OIII]", value,
                                      (json_int_t)(decoder->values - values_before),
                                      (json_int_t)(decoder->deepest - depth), (json_int_t)bytes));
    }
    decoder->deepest = MAX(decoder->deepest, deepest_before);
    free(name);
    return value;
}

static void start_object(Decoder *decoder) {
    decoder->object_start = decoder->bytes_read;
    decoder->values = decoder->aliased_bytes = 0;
}

/* The text is not shown, since it may be a whole kubeconfig with its token. */
static bool refuse_as_object(Decoder *decoder, const json_t *item, size_t line) {
    if (!json_is_string(item))
        return error_input(decoder->error, "there should be a map here");
    error_set(decoder->error, ERROR_INPUT,
              "there should be a map here, but this reads as plain text: a key needs a colon and "
              "an ordinary space after it, and a comment starts with #");
    return syntax_hints_explain(decoder->input, line, HINTS_FOR_YAML, decoder->error);
}

/* The sink edits an object in place, so the object must share nothing with an anchor. */
static bool send_object(Decoder *decoder, json_t *object, const json_t *list) {
    json_t *own = json_object_size(decoder->anchors) ? json_deep_copy(object) : json_incref(object);
    bool ok = decoder->sink->on_object(decoder->sink->context, own, list, decoder->error);
    json_decref(own);
    return ok;
}

static bool read_item(Decoder *decoder, const json_t *list) {
    size_t line = event_line(decoder);
    start_object(decoder);
    json_t *item = read_value(decoder, 2);
    if (!item)
        return false;
    bool ok = json_is_object(item) ? send_object(decoder, item, list)
                                   : json_is_null(item) || refuse_as_object(decoder, item, line);
    json_decref(item);
    return ok || error_wrap(decoder->error, "line %zu", line);
}

static bool read_items(Decoder *decoder, const json_t *list) {
    while (next_event(decoder)) {
        if (decoder->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_item(decoder, list))
            return false;
    }
    return false;
}

static bool read_document(Decoder *decoder) {
    /* A new map, since clearing one takes time in proportion to its largest size so far. */
    json_decref(decoder->anchors);
    decoder->anchors = json_object();
    decoder->anchored.values = decoder->anchored.bytes = 0;
    if (!next_event(decoder))
        return false;
    if (decoder->event.type == YAML_SEQUENCE_START_EVENT) {
        if (decoder->sink->on_array)
            decoder->sink->on_array(decoder->sink->context);
        return read_items(decoder, NULL);
    }
    if (decoder->event.type != YAML_MAPPING_START_EVENT)
        return read_item(decoder, NULL);

    const ObjectSink *sink = decoder->sink;
    size_t line = event_line(decoder);
    json_t *map = json_object();
    bool is_list = false;
    start_object(decoder);
    bool ok = read_mapping(decoder, map, 1, &is_list);
    if (ok && !(is_list ? !sink->on_list || sink->on_list(sink->context, map, decoder->error)
                        : send_object(decoder, map, NULL))) {
        /* A byte-order mark before a later document indents its first key, which ends the map. */
        syntax_hints_explain(decoder->input, line, HINTS_FOR_YAML, decoder->error);
        ok = error_wrap(decoder->error, "line %zu", line);
    }
    json_decref(map);
    return ok;
}

bool decode_yaml(Input *input, const ObjectSink *sink, Error *error) {
    Decoder decoder = {.sink = sink, .error = error, .input = input};
    if (!yaml_parser_initialize(&decoder.parser))
        memory_exhausted();
    yaml_parser_set_input(&decoder.parser, read_input, &decoder);

    bool ok = true;
    while (ok && decoder.event.type != YAML_STREAM_END_EVENT)
        ok = next_event(&decoder) &&
             (decoder.event.type != YAML_DOCUMENT_START_EVENT || read_document(&decoder));

    yaml_event_delete(&decoder.event);
    yaml_parser_delete(&decoder.parser);
    json_decref(decoder.anchors);
    return ok;
}
