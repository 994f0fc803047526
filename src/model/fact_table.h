/* facts.def and fact_fields.def as tables, for the code that stores facts and words them. */
#pragma once

#include "model/cause.h"

typedef struct {
    const char *code, *reason, *joiner, *sentence;
} FactKind;

typedef enum {
    FACT_FIELD_TEXT,
    FACT_FIELD_INTEGER,
    FACT_FIELD_DURATION,
    FACT_FIELD_TIME,
    FACT_FIELD_SHARE,
    FACT_FIELD_REAL,
} FactFieldType;

typedef struct {
    const char *name;
    FactFieldType type;
    size_t offset;
} FactField;

extern const FactKind FACT_KINDS[]; /* by FactCode */
extern const FactField FACT_FIELDS[];
extern const size_t FACT_KIND_COUNT, FACT_FIELD_COUNT;

/* A {field} or {field:format} in a sentence. */
typedef struct {
    const FactField *field;
    char format[16];
    const char *end; /* just after it */
} Placeholder;

/* `text` points at its opening brace. */
Placeholder fact_read_placeholder(const char *text);

/* A field's value is in the member that suits its type, and the other two are zero. */
typedef struct {
    const char *text;
    int64_t integer;
    double real;
} FactValue;

FactValue fact_get(const Fact *fact, const FactField *field);
void fact_set(Fact *fact, const FactField *field, FactValue value);

static inline bool fact_value_is_set(FactValue value) {
    return (value.text && *value.text) || value.integer || value.real != 0;
}
