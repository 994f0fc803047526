/* What the CSV and YAML readers share: columns, cells and rows. */
#pragma once

#include "base/buffer.h"
#include "decode/tabular.h"

typedef struct {
    const TabularFormat *format;
    Arena arena;
    size_t rows;
} TabularReader;

/* NULL if the heading names no column. */
const TabularColumn *tabular_find_column(const TabularFormat *format, const char *heading);
bool tabular_is_mistyped(TabularReader *reader, const char *heading);
bool tabular_refuse_column(TabularReader *reader, const char *heading, Error *error);

TabularHeading tabular_read_heading(TabularReader *reader, const char *text);
bool tabular_check_heading(const TabularFormat *format, TabularHeading heading, Error *error);

/* Without the spaces around it, no-break ones too: those come with a table from a web page. */
const char *tabular_trim_cell(Arena *arena, const char *text);

/* Takes ownership of the row. */
bool tabular_deliver(TabularReader *reader, json_t *row, Error *error);

/* Reads nothing, and leaves `has_header` false, if the text is not CSV. */
bool tabular_read_csv(TabularReader *reader, const char *text, bool *has_header, Error *error);
bool tabular_read_yaml(TabularReader *reader, const Buffer *file, Error *error);
