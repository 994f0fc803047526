/* What the two formats of a sheet share: columns, cells and rows. */
#pragma once

#include "base/buffer.h"
#include "decode/sheet.h"

typedef struct {
    const Sheet *sheet;
    Arena arena;
    size_t rows;
} SheetReader;

/* NULL if the heading names none. */
const SheetColumn *sheet_find_column(const Sheet *sheet, const char *heading);
bool sheet_is_mistyped(SheetReader *reader, const char *heading);
bool sheet_refuse_column(SheetReader *reader, const char *heading, Error *error);

SheetHeading sheet_read_heading(SheetReader *reader, const char *text);
bool sheet_check_heading(const Sheet *sheet, SheetHeading heading, Error *error);

/* Without the spaces around it, no-break ones too: those come with a table from a web page. */
const char *sheet_trim_cell(Arena *arena, const char *text);

/* Takes ownership of the row. */
bool sheet_deliver(SheetReader *reader, json_t *row, Error *error);

/* Reads nothing, and leaves `has_header` false, if the text is not CSV. */
bool sheet_read_csv(SheetReader *reader, const char *text, bool *has_header, Error *error);
bool sheet_read_yaml(SheetReader *reader, const Buffer *file, Error *error);
