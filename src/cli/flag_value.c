#include "cli/flag_value.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/human_time.h"
#include "base/quantity.h"
#include "base/text.h"
#include "plan/scale_up/expander.h"

static bool parse_switch(const char *text, bool *truth) {
    static const char *const SPELLINGS[] = {"0", "1", "f", "t", "false", "true"};
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        *truth = i % 2;
        if (strcasecmp(text, SPELLINGS[i]) == 0)
            return true;
    }
    return false;
}

static bool parse_range(Arena *arena, const char *text, Range *range) {
    TextPair bounds = text_cut(arena, text_or(text, ""), ':');
    return bounds.after && text_to_integer(bounds.before, &range->min) &&
           text_to_integer(bounds.after, &range->max) && 0 <= range->min &&
           range->min <= range->max;
}

static bool parse_gpu_range(Arena *arena, const char *text, Ranges *ranges) {
    TextPair parts = text_cut(arena, text, ':');
    Range range = {parts.before};
    if (!*parts.before || !parse_range(arena, parts.after, &range))
        return false;
    LIST_PUSH(arena, *ranges, range);
    return true;
}

static bool is_count(const char *text) {
    int64_t number;
    return text && text_to_integer(text, &number) && number >= 0;
}

static bool is_one_of(Arena *arena, const char *text, const char *choices) {
    return texts_contain(text_split(arena, choices, ' '), text);
}

static bool is_severity(const char *text) {
    static const char *const NAMES[] = {"info", "warning", "error", "fatal"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (strcasecmp(text, NAMES[i]) == 0)
            return true;
    return is_count(text);
}

static bool parse_list(Arena *arena, FlagType type, const char *text, Texts *items) {
    Texts parts = text_split(arena, text, ',');
    FOR_EACH (const char *, part, parts) {
        TextPair pair = text_cut(arena, *part, '=');
        if (type != TYPE_NAMES &&
            !(*pair.before && pair.after &&
              (type == TYPE_GATES ? parse_switch(pair.after, &(bool){0}) : is_count(pair.after))))
            return false;
        LIST_PUSH(arena, *items, *part);
    }
    return true;
}

static bool expect(bool parsed, const char *text, const char *wanted, Error *error) {
    return parsed || error_input(error, "\"%s\" is not %s", text, wanted);
}

bool flag_value_parse(Arena *arena, FlagType type, const char *text, FlagValue *value,
                      Error *error) {
    switch (type) {
    case TYPE_SWITCH:
        return expect(parse_switch(text, &value->truth), text, "true or false", error);
    case TYPE_TEXT:
    case TYPE_ANYTHING:
        value->text = text;
        return true;
    case TYPE_TEXTS:
        LIST_PUSH(arena, value->texts, text);
        return *text || error_input(error, "the value is empty");
    case TYPE_INTEGER:
        return expect(text_to_integer(text, &value->integer), text, "a whole number", error);
    case TYPE_COUNT:
        return expect(text_to_integer(text, &value->integer) && value->integer >= 0, text,
                      "a whole number from 0 up", error);
    case TYPE_DURATION:
        return expect(clock_parse_duration(text, &value->integer), text,
                      "a duration such as 90s, 10m or 1h30m", error);
    case TYPE_TIME:
        return expect(clock_parse_time(text, &value->integer) && value->integer > 0, text,
                      "an RFC 3339 time such as 2026-03-01T09:30:00Z", error);
    case TYPE_SPAN:
        return expect(human_duration_parse(text, &value->integer), text,
                      "a length of time such as 90m, 12h or 30d", error);
    case TYPE_MOMENT:
        return human_time_parse(text, clock_now(&SYSTEM_CLOCK), &value->integer, error);
    case TYPE_REAL:
        return expect(text_to_real(text, &value->real), text, "a number", error);
    case TYPE_SHARE:
        return expect(text_to_real(text, &value->real) && value->real >= 0, text,
                      "a number from 0 up", error);
    case TYPE_RANGE:
        return expect(parse_range(arena, text, &value->range), text, "MIN:MAX with 0 <= MIN <= MAX",
                      error);
    case TYPE_GPU_RANGES:
        return expect(parse_gpu_range(arena, text, &value->ranges), text,
                      "TYPE:MIN:MAX with 0 <= MIN <= MAX", error);
    case TYPE_FORMAT:
        return expect(output_parse_format(text, &value->format), text, "table, json or csv", error);
    case TYPE_EXPANDERS:
        return expanders_parse(arena, text, &value->texts, error);
    case TYPE_LOG_FORMAT:
        value->truth = text_equal(text, "json");
        return expect(is_one_of(arena, text, "text json"), text, "text or json", error);
    case TYPE_NAMES:
        return parse_list(arena, type, text, &value->texts);
    case TYPE_GATES:
        return expect(parse_list(arena, type, text, &value->texts), text,
                      "a list of NAME=true or NAME=false", error);
    case TYPE_LEVELS:
        return expect(parse_list(arena, type, text, &value->texts), text, "a list of PATTERN=N",
                      error);
    case TYPE_SEVERITY:
        return expect(is_severity(text), text, "info, warning, error or fatal", error);
    case TYPE_LOCATION:
        return expect(!*text || is_count(text_cut(arena, text, ':').after), text, "FILE:N", error);
    case TYPE_QUANTITY:
        return expect(quantity_parse(text, QUANTITY_UNITS, &value->integer), text,
                      "a quantity such as 512 or 2Ki", error);
    case TYPE_FILE_SIZE: /* A number that lacks its unit must not cost the history. */
        return expect(quantity_parse(text, QUANTITY_UNITS, &value->integer) &&
                          (value->integer == 0 || value->integer >= 1000000),
                      text, "0, or a file size of at least 1M, such as 500Mi or 8Gi", error);
    }
    return false;
}

static json_t *range_to_json(const Range *range) {
    json_t *object =
        json_pack("{sI sI}", "min", (json_int_t)range->min, "max", (json_int_t)range->max);
    json_put_text(object, "type", range->gpu_type);
    return object;
}

json_t *flag_value_to_json(FlagType type, const FlagValue *value) {
    json_t *list;
    switch (type) {
    case TYPE_SWITCH:
        return json_boolean(value->truth);
    case TYPE_TEXT:
        return json_text(value->text);
    case TYPE_REAL:
    case TYPE_SHARE:
        return json_real(value->real);
    case TYPE_RANGE:
        return range_to_json(&value->range);
    case TYPE_GPU_RANGES:
        list = json_array();
        FOR_EACH (const Range, range, value->ranges)
            json_array_append_new(list, range_to_json(range));
        return list;
    case TYPE_TEXTS:
    case TYPE_EXPANDERS:
    case TYPE_NAMES:
        list = json_array();
        FOR_EACH (const char *, text, value->texts)
            json_array_append_new(list, json_text(*text));
        return list;
    default:
        return json_integer(value->integer);
    }
}

const char *flag_value_from_json(Arena *arena, FlagType type, const json_t *value) {
    if (json_is_object(value))
        return arena_format(arena, "%s%s%" PRId64 ":%" PRId64,
                            text_or(json_text_at(value, "type"), ""),
                            json_at(value, "type") ? ":" : "", json_integer_at(value, "min"),
                            json_integer_at(value, "max"));
    if (json_is_array(value))
        return texts_join(arena, json_to_texts(arena, value), ",");
    return json_is_string(value) ? json_string_value(value)
                                 : arena_format(arena, "%s%s", json_canonical(arena, value),
                                                type == TYPE_DURATION ? "s" : "");
}
