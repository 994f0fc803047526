/* Prints rows to standard output. Text from the cluster stays text: a terminal does not run its
 * escape sequences, and a spreadsheet does not take it for a formula. */
#pragma once

#include "base/json.h"

typedef enum {
    OUTPUT_TABLE,
    OUTPUT_JSON,
    OUTPUT_CSV
} OutputFormat;

bool output_parse_format(const char *text, OutputFormat *format);

/* `rows` is an array of objects. `columns` names the keys to show, with spaces between them. */
void output_table(const json_t *rows, const char *columns);
void output_csv(const json_t *rows, Texts columns);
void output_json(const json_t *value);

/* For a list that is too long to hold as JSON: prints its row with this index, and with the first
 * and the last what goes around them. The format is JSON or CSV. */
void output_row(OutputFormat format, const json_t *row, Texts columns, size_t index, size_t count);

/* Each prints JSON or CSV and returns true, or returns false if the format is for people. The
 * second takes ownership of an object, which is one row. */
bool output_as_data(OutputFormat format, const json_t *rows, Texts columns);
bool output_object_as_data(OutputFormat format, json_t *object);

void output_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
