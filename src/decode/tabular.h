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
    const char *other_names; /* separated by spaces; case and punctuation are ignored */
} TabularColumn;

typedef struct {
    const char *text;
    const char *word;            /* its letters and digits up to any bracket, in lower case */
    const TabularColumn *column; /* NULL if it names none */
} TabularHeading;

typedef struct {
    const TabularColumn *columns;
    bool skips_other_columns; /* of CSV; otherwise they are refused */

    /* The row is borrowed. It has the cells that are not empty, by the name of their column:
     * trimmed text, or what YAML had nested there. The first column is always present. */
    bool (*on_row)(void *context, json_t *row, Error *error);
    void *context;

    /* Either may be NULL. They see each heading, and each cell that is skipped. */
    bool (*check_heading)(TabularHeading heading, Error *error);
    bool (*check_skipped_cell)(TabularHeading heading, const char *cell, Error *error);

    int most_mebibytes;   /* 0 for the limit of a small file */
    bool *has_semicolons; /* may be NULL; it is set before the first row of such a file */
} TabularFormat;

/* An error names the file and the line. A file without rows is an error. */
bool tabular_read(const char *path, const TabularFormat *format, Error *error);
