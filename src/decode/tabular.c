#include <ctype.h>
#include <string.h>

#include "base/nearest.h"
#include "base/text.h"
#include "decode/tabular_reader.h"

static const char *fold(Arena *arena, const char *name) {
    char *folded = arena_copy(arena, name), *end = folded;
    for (; *name && *name != '('; name++) /* as in "Price (USD)" */
        if (isalnum((unsigned char)*name))
            *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
    return folded;
}

const TabularColumn *tabular_find_column(const TabularFormat *format, const char *heading) {
    Arena scratch = {0};
    const char *folded = fold(&scratch, heading);
    const TabularColumn *column = format->columns;
    while (column->name && !text_equal(fold(&scratch, column->name), folded) &&
           !texts_contain(text_split(&scratch, text_or(column->other_names, ""), ' '), folded))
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
        if (nearest_is_slip(fold(&reader->arena, heading), fold(&reader->arena, column->name)))
            return true;
    return false;
}

TabularHeading tabular_read_heading(TabularReader *reader, const char *text) {
    return (TabularHeading){text, fold(&reader->arena, text),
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

static bool read_text(TabularReader *reader, const char *path, const Buffer *file, Error *error) {
    bool is_text = strlen(buffer_text(file)) == file->length, has_header = false;
    bool ok = !is_text || tabular_read_csv(reader, buffer_text(file), &has_header, error);
    if (has_header)
        return ok;
    const char *ending = text_or(strrchr(path, '.'), "");
    if (!strcasestr(" .csv .tsv .txt .xls .xlsx .ods ",
                    arena_format(&reader->arena, " %s ", ending)))
        return tabular_read_yaml(reader, file, error);
    return is_text ? error_input(error, "no line is a header, with columns such as %s and %s",
                                 reader->format->columns[0].name, reader->format->columns[1].name)
                   : error_input(error, "line 1: it holds zero bytes, as UTF-16 and workbooks do; "
                                        "save it as CSV in UTF-8");
}

bool tabular_read(const char *path, const TabularFormat *format, Error *error) {
    TabularReader reader = {format};
    Buffer file = {0};
    bool ok = buffer_read_file(&file, path, error) &&
              ((read_text(&reader, path, &file, error) &&
                (reader.rows || error_input(error, "it has no rows"))) ||
               error_wrap(error, "%s", path));
    buffer_free(&file);
    arena_free(&reader.arena);
    return ok;
}
