#include "cli/flags.h"

#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "base/moment.h"
#include "base/text.h"
#include "plan/expander.h"

typedef enum {
    TYPE_SWITCH,     /* bool */
    TYPE_TEXT,       /* const char * */
    TYPE_TEXTS,      /* Texts; the flag may be repeated */
    TYPE_INTEGER,    /* int64_t, like the next five */
    TYPE_COUNT,      /* not negative */
    TYPE_DURATION,   /* in seconds */
    TYPE_TIME,       /* in Unix seconds */
    TYPE_SPAN,       /* a duration as people type it */
    TYPE_MOMENT,     /* a time as people type it */
    TYPE_REAL,       /* double */
    TYPE_FORMAT,     /* OutputFormat */
    TYPE_EXPANDERS,  /* Texts */
    TYPE_SHARE,      /* double, not negative */
    TYPE_RANGE,      /* Range */
    TYPE_GPU_RANGES, /* Ranges; the flag may be repeated */
} FlagType;

/* In the order that reads best in flags.def. */
typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding) */
    const char *name;
    FlagType type;
    const char *value_name, *default_text;
    unsigned commands;
    size_t offset, size; /* of the member of Flags; the size is 0 if there is none */
    const char *help;
    bool is_stored;
    char letter;
    const char *section; /* the heading that starts at this flag */
} Flag;

#define FOR_ALL (~0U)
#define INTO(member) offsetof(Flags, member), sizeof(((Flags *)0)->member)
#define POLICY(member) INTO(pass.policy.member)
#define NOWHERE 0, 0
#define STORED .is_stored = true

static const Flag FLAGS[] = {
#include "cli/rightsize_flags.def"
/* Second, so that the flags of every command end its help. */
#include "cli/flags.def"
};

typedef union {
    bool truth;
    const char *text;
    Texts texts;
    int64_t integer;
    double real;
    OutputFormat format;
    Range range;
    Ranges ranges;
} Value;

static bool is_repeatable(const Flag *flag) {
    return flag->type == TYPE_TEXTS || flag->type == TYPE_GPU_RANGES;
}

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

static bool expect(bool parsed, const char *text, const char *wanted, Error *error) {
    return parsed || error_input(error, "\"%s\" is not %s", text, wanted);
}

static bool parse_value(Arena *arena, FlagType type, const char *text, Value *value, Error *error) {
    switch (type) {
    case TYPE_SWITCH:
        return expect(parse_switch(text, &value->truth), text, "true or false", error);
    case TYPE_TEXT:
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
        return expect(moment_parse_span(text, &value->integer), text,
                      "a length of time such as 90m, 12h or 30d", error);
    case TYPE_MOMENT:
        return moment_parse(text, clock_now(), &value->integer, error);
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
    }
    return false;
}

static json_t *range_to_json(const Range *range) {
    json_t *object =
        json_pack("{sI sI}", "min", (json_int_t)range->min, "max", (json_int_t)range->max);
    json_put_text(object, "type", range->gpu_type);
    return object;
}

static json_t *value_to_json(FlagType type, const Value *value) {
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
        list = json_array();
        FOR_EACH (const char *, text, value->texts)
            json_array_append_new(list, json_text(*text));
        return list;
    default:
        return json_integer(value->integer);
    }
}

static bool set_flag(Flags *flags, const Flag *flag, Value *values, const char *text,
                     Error *error) {
    Value *value = &values[flag - FLAGS];
    if (!parse_value(&flags->arena, flag->type, text, value, error))
        return error_wrap(error, "--%s", flag->name);
    memcpy((char *)flags + flag->offset, value, flag->size);
    if (flag->is_stored)
        json_put_new(flags->config, flag->name, value_to_json(flag->type, value));
    return true;
}

static const Flag *find_flag(CommandBit command, const char *word, size_t length, Error *error) {
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        bool is_named = word[1] == '-' ? length == 2 + strlen(flag->name) &&
                                             text_starts_with(word + 2, flag->name)
                                       : length == 2 && word[1] == flag->letter;
        if (is_named && ((flag->commands & command) || (command == FOR_REPLAY && flag->is_stored)))
            return flag;
    }
    error_set(error, ERROR_INPUT, "this command has no flag %.*s; --help lists its flags",
              (int)length, word);
    return NULL;
}

bool flags_parse(Flags *flags, CommandBit command, int count, char **words, Error *error) {
    *flags = (Flags){.config = json_object(),
                     .given = json_object(),
                     .pass.seed = -1,
                     .pass.lease.seconds = -1,
                     .max_age_seconds = -1,
                     .run_id = -1,
                     .retain_seconds = -1,
                     .pause_seconds = -1};
    Value *values = ARENA_ARRAY(&flags->arena, Value, COUNT_OF(FLAGS));
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++)
        if (flag->default_text && !set_flag(flags, flag, values, flag->default_text, error))
            return false;

    for (int i = 0; i < count; i++) {
        const char *word = words[i], *equals = strchrnul(word, '=');
        if (word[0] != '-' || !word[1]) {
            LIST_PUSH(&flags->arena, flags->arguments, word);
            continue;
        }
        const Flag *flag = find_flag(command, word, (size_t)(equals - word), error);
        if (!flag)
            return false;
        bool takes_next = !*equals && flag->type != TYPE_SWITCH;
        /* In `--db --dry-run`, taking the second for a file name would make the pass live. */
        if (takes_next && (i + 1 == count || text_starts_with(words[i + 1], "--")))
            return error_input(error, "--%s needs a value", flag->name);
        const char *text = arena_copy(&flags->arena, takes_next ? words[++i]
                                                     : *equals  ? equals + 1
                                                                : "true");
        if (!set_flag(flags, flag, values, text, error))
            return false;
        json_put(flags->given, flag->name, json_at(flags->config, flag->name));
    }
    if (flags->quiet)
        log_be_quiet(true);
    return true;
}

/* The reverse of value_to_json, for one word of a command line. */
static const char *json_to_text(Arena *arena, FlagType type, const json_t *value) {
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

bool flags_restore(Flags *flags, const json_t *config, Error *error) {
    Arena arena = {0};
    LIST(char *) words = {0};
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        const json_t *value = flag->is_stored ? json_at(config, flag->name) : NULL;
        size_t count = is_repeatable(flag) ? json_array_size(value) : value != NULL;
        for (size_t i = 0; i < count; i++)
            LIST_PUSH(
                &arena, words,
                arena_format(&arena, "--%s=%s", flag->name,
                             json_to_text(&arena, flag->type,
                                          is_repeatable(flag) ? json_array_get(value, i) : value)));
    }
    bool ok = flags_parse(flags, FOR_RECONCILE, (int)words.count, words.items, error);
    arena_free(&arena);
    return ok;
}

void flags_free(Flags *flags) {
    json_decref(flags->config);
    json_decref(flags->given);
    arena_free(&flags->arena);
}

void flags_print_help(CommandBit command, FILE *out) {
    for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
        if (!(flag->commands & command))
            continue;
        if (flag->section)
            fprintf(out, "\n%s:\n", flag->section);
        fputs("  ", out);
        if (flag->letter)
            fprintf(out, "-%c, ", flag->letter);
        fprintf(out, "--%s%s%s", flag->name, flag->value_name ? " " : "",
                text_or(flag->value_name, ""));
        if (flag->default_text && !text_equal(flag->default_text, "false"))
            fprintf(out, "  (default %s)", flag->default_text);
        fprintf(out, "%s\n      %s\n", is_repeatable(flag) ? "  (repeatable)" : "", flag->help);
    }
}
