#include "model/fact_table.h"

#include <assert.h>
#include <string.h>

const FactKind FACT_KINDS[] = {
    [FACT_NONE] = {"", NULL, "", ""},
#define SECTION(title)
#define FACT(constant, code, reason, joiner, sentence) {code, reason, joiner, sentence},
#include "model/facts.def"
#undef SECTION
#undef FACT
};

const FactField FACT_FIELDS[] = {
#define FIELD(type, name, meaning) {#name, FACT_FIELD_##type, offsetof(Fact, name)},
#include "model/fact_fields.def"
#undef FIELD
};

const size_t FACT_KIND_COUNT = COUNT_OF(FACT_KINDS), FACT_FIELD_COUNT = COUNT_OF(FACT_FIELDS);

Placeholder fact_read_placeholder(const char *text) {
    const char *name = text + 1, *format = name + strcspn(name, ":}");
    const size_t length = (size_t)(format - name);
    Placeholder placeholder = {.end = strchr(format, '}') + 1};
    if (*format == ':')
        snprintf(placeholder.format, sizeof placeholder.format, "%.*s",
                 (int)(placeholder.end - format - 2), format + 1);
    for (size_t i = 0; i < FACT_FIELD_COUNT && !placeholder.field; i++)
        if (!strncmp(FACT_FIELDS[i].name, name, length) && !FACT_FIELDS[i].name[length])
            placeholder.field = &FACT_FIELDS[i];
    assert(placeholder.field && "facts.def names a field that fact_fields.def lacks");
    return placeholder;
}

FactValue fact_get(const Fact *fact, const FactField *field) {
    const void *place = (const char *)fact + field->offset;
    if (field->type == FACT_FIELD_TEXT)
        return (FactValue){.text = *(const char *const *)place};
    return field->type >= FACT_FIELD_SHARE ? (FactValue){.real = *(const double *)place}
                                           : (FactValue){.integer = *(const int64_t *)place};
}

void fact_set(Fact *fact, const FactField *field, FactValue value) {
    void *place = (char *)fact + field->offset;
    if (field->type == FACT_FIELD_TEXT)
        *(const char **)place = value.text;
    else if (field->type >= FACT_FIELD_SHARE)
        *(double *)place = value.real;
    else
        *(int64_t *)place = value.integer;
}
