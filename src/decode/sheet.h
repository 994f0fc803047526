/* Reads a small table that people keep by hand: CSV as a spreadsheet saves it, or YAML.
 *
 * CSV may have commas, semicolons or tabs, and titles, empty rows and # comments. Its header is the
 * first row that names the first column. YAML is a list of maps, or a map from each row's first
 * column to the rest of the row, or to its second column alone. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* A table ends with a row whose name is NULL. */
typedef struct {
    const char *name;
    const char *other_names; /* between spaces; case and punctuation never matter */
} SheetColumn;

typedef struct {
    const char *text;
    const char *word;          /* its letters and digits up to any bracket, in lower case */
    const SheetColumn *column; /* NULL if it names none */
} SheetHeading;

typedef struct {
    const SheetColumn *columns;
    bool skips_other_columns; /* of CSV; otherwise they are refused */

    /* The row is borrowed. It has the cells that are not empty, by the name of their column:
     * trimmed text, or what YAML had nested there. The first is always there. */
    bool (*on_row)(void *context, json_t *row, Error *error);
    void *context;

    /* Either may be NULL. They see each heading, and each cell that is skipped. */
    bool (*check_heading)(SheetHeading heading, Error *error);
    bool (*check_skipped_cell)(SheetHeading heading, const char *cell, Error *error);
} Sheet;

/* An error names the file and the line. A file without rows is one. */
bool sheet_read(const char *path, const Sheet *sheet, Error *error);
