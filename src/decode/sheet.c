#include <ctype.h>
#include <string.h>

#include "base/nearest.h"
#include "base/text.h"
#include "decode/sheet_reader.h"

static const char *fold(Arena *arena, const char *name) {
    char *folded = arena_copy(arena, name), *end = folded;
    for (; *name && *name != '('; name++) /* as in "Price (USD)" */
        if (isalnum((unsigned char)*name))
            *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
    return folded;
}

const SheetColumn *sheet_find_column(const Sheet *sheet, const char *heading) {
    Arena scratch = {0};
    const char *folded = fold(&scratch, heading);
    const SheetColumn *column = sheet->columns;
    while (column->name && !text_equal(fold(&scratch, column->name), folded) &&
           !texts_contain(text_split(&scratch, text_or(column->other_names, ""), ' '), folded))
        column++;
    arena_free(&scratch);
    return column->name ? column : NULL;
}

bool sheet_refuse_column(SheetReader *reader, const char *heading, Error *error) {
    Nearest nearest = {&reader->arena, heading};
    for (const SheetColumn *column = reader->sheet->columns; column->name; column++)
        nearest_offer(&nearest, column->name);
    return error_input(error, "there is no column \"%.60s\"; %s", heading,
                       nearest_describe(&nearest));
}

bool sheet_is_mistyped(SheetReader *reader, const char *heading) {
    for (const SheetColumn *column = reader->sheet->columns; column->name; column++)
        if (nearest_is_slip(fold(&reader->arena, heading), fold(&reader->arena, column->name)))
            return true;
    return false;
}

SheetHeading sheet_read_heading(SheetReader *reader, const char *text) {
    return (SheetHeading){text, fold(&reader->arena, text), sheet_find_column(reader->sheet, text)};
}

bool sheet_check_heading(const Sheet *sheet, SheetHeading heading, Error *error) {
    return !sheet->check_heading || sheet->check_heading(heading, error);
}

const char *sheet_trim_cell(Arena *arena, const char *text) {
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

bool sheet_deliver(SheetReader *reader, json_t *row, Error *error) {
    const Sheet *sheet = reader->sheet;
    const char *key = json_text_at(row, sheet->columns->name);
    bool ok = check_key(sheet->columns->name, key, error) &&
              (sheet->on_row(sheet->context, row, error) || error_wrap(error, "%.80s", key));
    reader->rows++;
    json_decref(row);
    return ok;
}

static bool read_text(SheetReader *reader, const char *path, const Buffer *file, Error *error) {
    bool is_text = strlen(buffer_text(file)) == file->length, has_header = false;
    bool ok = !is_text || sheet_read_csv(reader, buffer_text(file), &has_header, error);
    if (has_header)
        return ok;
    const char *ending = text_or(strrchr(path, '.'), "");
    if (!strcasestr(" .csv .tsv .txt .xls .xlsx .ods ",
                    arena_format(&reader->arena, " %s ", ending)))
        return sheet_read_yaml(reader, file, error);
    return is_text ? error_input(error, "no line is a header, with columns such as %s and %s",
                                 reader->sheet->columns[0].name, reader->sheet->columns[1].name)
                   : error_input(error, "line 1: it holds zero bytes, as UTF-16 and workbooks do; "
                                        "save it as CSV in UTF-8");
}

bool sheet_read(const char *path, const Sheet *sheet, Error *error) {
    SheetReader reader = {sheet};
    Buffer file = {0};
    bool ok = buffer_read_file(&file, path, error) &&
              ((read_text(&reader, path, &file, error) &&
                (reader.rows || error_input(error, "it has no rows"))) ||
               error_wrap(error, "%s", path));
    buffer_free(&file);
    arena_free(&reader.arena);
    return ok;
}
