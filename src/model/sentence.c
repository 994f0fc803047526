/* Fills in the sentences of facts.def. */
#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "model/fact_table.h"

typedef const char *Format(Arena *arena, const Fact *fact, FactValue value);

/* For a field that is stored, or that decides on a part in brackets, and is not shown. */
static const char *format_omit(Arena *arena, const Fact *fact, FactValue value) {
    return "";
}

static const char *format_plural(Arena *arena, const Fact *fact, FactValue value) {
    return text_plural(value.integer);
}

/* "1500m" or "16Gi", as suits the fact's resource. */
static const char *format_quantity(Arena *arena, const Fact *fact, FactValue value) {
    return quantity_format(arena, text_or(fact->resource, ""), value.integer);
}

static const char *format_cpus(Arena *arena, const Fact *fact, FactValue value) {
    return arena_format(arena, "%s CPU%s", quantity_format(arena, "cpu", value.integer),
                        value.integer > 1000 ? "s" : "");
}

/* A kernel leaves an odd number of bytes, which says less than "15.6Gi". */
static const char *format_memory(Arena *arena, const Fact *fact, FactValue value) {
    return value.integer % (1 << 20)
               ? arena_format(arena, "%.1fGi", (double)value.integer / (1 << 30))
               : quantity_format(arena, "memory", value.integer);
}

/* "64 CPUs", or "4Gi of memory". */
static const char *format_request(Arena *arena, const Fact *fact, FactValue value) {
    if (text_equal(fact->resource, "cpu"))
        return format_cpus(arena, fact, value);
    if (text_equal(fact->resource, "pods"))
        return "room for 1 pod";
    return arena_format(arena, "%s of %s", format_quantity(arena, fact, value),
                        text_or(fact->resource, ""));
}

static const char *format_resource(Arena *arena, const Fact *fact, FactValue value) {
    return text_equal(value.text, "cpu")   ? "CPU"
           : text_equal(value.text, "gpu") ? "GPUs"
                                           : text_or(value.text, "");
}

static const char *format_price(Arena *arena, const Fact *fact, FactValue value) {
    return arena_format(arena, "%.6g", value.real);
}

static const struct {
    const char *name;
    Format *format;
} FORMATS[] = {
    {"omit", format_omit},         {"plural", format_plural}, {"quantity", format_quantity},
    {"cpus", format_cpus},         {"memory", format_memory}, {"request", format_request},
    {"resource", format_resource}, {"price", format_price},
};

static const char *fill_in(Arena *arena, const Fact *fact, const Placeholder *placeholder) {
    const FactValue value = fact_get(fact, placeholder->field);
    for (size_t i = 0; i < COUNT_OF(FORMATS) && *placeholder->format; i++)
        if (text_equal(FORMATS[i].name, placeholder->format))
            return FORMATS[i].format(arena, fact, value);
    assert(!*placeholder->format && "facts.def names a format that is not among FORMATS");
    switch (placeholder->field->type) {
    case FACT_FIELD_TEXT:
        return text_or(value.text, "");
    case FACT_FIELD_INTEGER:
        return arena_format(arena, "%" PRId64, value.integer);
    case FACT_FIELD_DURATION:
        return clock_format_duration(arena, value.integer);
    case FACT_FIELD_TIME:
        return clock_format_time(arena, value.integer);
    case FACT_FIELD_SHARE:
        return arena_format(arena, "%g%%", 100 * value.real);
    default:
        return arena_format(arena, "%.10g", value.real);
    }
}

/* Whether all the fields up to the closing bracket are set. */
static bool optional_part_applies(const Fact *fact, const char *part) {
    for (const char *at = strpbrk(part, "{]"); *at == '{'; at = strpbrk(at + 1, "{]"))
        if (!fact_value_is_set(fact_get(fact, fact_read_placeholder(at).field)))
            return false;
    return true;
}

static void append_fact(Arena *scratch, Buffer *text, const Fact *fact) {
    for (const char *at = FACT_KINDS[fact->code].sentence; *at;) {
        const size_t plain = strcspn(at, "{[]");
        buffer_append(text, at, plain);
        at += plain;
        if (*at == '{') {
            const Placeholder placeholder = fact_read_placeholder(at);
            const char *value = fill_in(scratch, fact, &placeholder);
            buffer_append(text, value, strlen(value));
            at = placeholder.end;
        } else if (*at) {
            at = (*at == '[' && !optional_part_applies(fact, at) ? strchr(at, ']') : at) + 1;
        }
    }
}

const char *cause_sentence(Arena *arena, Cause cause) {
    Buffer text = {0};
    bool needs_joiner = false;
    FOR_EACH (const Fact, fact, cause.facts) {
        const FactKind *kind = &FACT_KINDS[fact->code];
        if (needs_joiner)
            buffer_append(&text, kind->joiner, strlen(kind->joiner));
        append_fact(arena, &text, fact);
        needs_joiner = !text_ends_with(kind->sentence, " ");
    }
    const char *sentence = arena_copy(arena, buffer_text(&text));
    buffer_free(&text);
    return sentence;
}
