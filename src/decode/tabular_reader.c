#include "decode/tabular_reader.h"

#include <ctype.h>
#include <string.h>

#include "base/nearest.h"
#include "base/text.h"

static const char *normalize(Arena *arena, const char *name) {
    char *normalized = arena_copy(arena, name), *end = normalized;
    for (; *name && *name != '('; name++) /* as in "Price (USD)" */
        if (isalnum((unsigned char)*name))
            *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
    return normalized;
}

const TabularColumn *tabular_find_column(const TabularFormat *format, const char *heading) {
    Arena scratch = {0};
    const char *normalized = normalize(&scratch, heading);
    const TabularColumn *column = format->columns;
    while (column->name && !text_equal(normalize(&scratch, column->name), normalized) &&
           !texts_contain(text_split(&scratch, text_or(column->other_names, ""), ' '), normalized))
        column++;
    arena_free(&scratch);
    return column->name ? column : NULL;
}

bool tabular_refuse_column(TabularReader *reader, const char *heading, Error *error) {
    Nearest nearest = {&reader->arena, heading};
    for (const TabularColumn *column = reader->format->columns; column->name; column++)
        nearest_offer(&nearest, column->name);
    return error_input(error, "there is no column \"%.60s\"; %s", heading,
                       nearest_describe(&nearest));
}

bool tabular_is_mistyped(TabularReader *reader, const char *heading) {
    for (const TabularColumn *column = reader->format->columns; column->name; column++)
        if (nearest_is_typo(normalize(&reader->arena, heading),
                            normalize(&reader->arena, column->name)))
            return true;
    return false;
}

TabularHeading tabular_read_heading(TabularReader *reader, const char *text) {
    return (TabularHeading){text, normalize(&reader->arena, text),
                            tabular_find_column(reader->format, text)};
}

bool tabular_check_heading(const TabularFormat *format, TabularHeading heading, Error *error) {
    return !format->check_heading || format->check_heading(heading, error);
}

const char *tabular_trim_cell(Arena *arena, const char *text) {
    char *copy = arena_copy(arena, text), *end = copy;
    while (*text) {
        text += text_starts_with(text, "\r\n");
        bool is_no_break = text_starts_with(text, NO_BREAK_SPACE);
        *end++ = (char)(is_no_break ? ' ' : *text);
        text += is_no_break ? strlen(NO_BREAK_SPACE) : 1;
    }
    *end = '\0';
    return text_trim(arena, copy);
}

static bool check_key(const char *column, const char *key, Error *error) {
    if (!key)
        return error_input(error, "a row has no %s", column);
    return !strpbrk(key, "\r\n") ||
           error_input(error, "a %s runs over several lines; is a quote out of place?", column);
}

bool tabular_deliver(TabularReader *reader, json_t *row, Error *error) {
    const TabularFormat *format = reader->format;
    const char *key = json_text_at(row, format->columns->name);
    bool ok = check_key(format->columns->name, key, error) &&
              (format->on_row(format->context, row, error) || error_wrap(error, "%.80s", key));
    reader->rows++;
    json_decref(row);
    return ok;
}
