#include "decode/sheet.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/nearest.h"
#include "base/text.h"
#include "decode/decode.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
    const Sheet *sheet;
    Arena arena;
    size_t rows;
} SheetReader;

static const char *fold(Arena *arena, const char *name) {
    char *folded = arena_copy(arena, name), *end = folded;
    for (; *name && *name != '('; name++) /* as in "Price (USD)" */
        if (isalnum((unsigned char)*name))
            *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
    return folded;
}

static const SheetColumn *find_column(const Sheet *sheet, const char *heading) {
    Arena scratch = {0};
    const char *folded = fold(&scratch, heading);
    const SheetColumn *column = sheet->columns;
    while (column->name && !text_equal(fold(&scratch, column->name), folded) &&
           !texts_contain(text_split(&scratch, text_or(column->other_names, ""), ' '), folded))
        column++;
    arena_free(&scratch);
    return column->name ? column : NULL;
}

static bool refuse_column(SheetReader *reader, const char *heading, Error *error) {
    Nearest nearest = {&reader->arena, heading};
    for (const SheetColumn *column = reader->sheet->columns; column->name; column++)
        nearest_offer(&nearest, column->name);
    return error_input(error, "there is no column \"%.60s\"; %s", heading,
                       nearest_describe(&nearest));
}

static bool is_mistyped(SheetReader *reader, const char *heading) {
    for (const SheetColumn *column = reader->sheet->columns; column->name; column++)
        if (nearest_is_slip(fold(&reader->arena, heading), fold(&reader->arena, column->name)))
            return true;
    return false;
}

/* What a heading has in brackets is passed over, and so may not change its meaning. */
static bool check_unit(const char *heading, Error *error) {
    static const char *const UNITS[] = {"sec", "min",  "day", "daily", "week",
                                        "mo",  "year", "yr",  "annu",  "cent"};
    const char *brackets = text_or(strchr(heading, '('), "");
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        const char *found = strcasestr(brackets, UNITS[i]);
        if (found && !isalpha((unsigned char)found[-1]))
            return error_input(error, "\"%.60s\" is in another unit than whole money for an hour",
                               heading);
    }
    return true;
}

/* Takes ownership of the row. */
static bool deliver(SheetReader *reader, json_t *row, Error *error) {
    const Sheet *sheet = reader->sheet;
    const char *key = json_text_at(row, sheet->columns->name);
    bool ok = key ? sheet->on_row(sheet->context, row, error) || error_wrap(error, "%.80s", key)
                  : error_input(error, "a row has no %s", sheet->columns->name);
    reader->rows++;
    json_decref(row);
    return ok;
}

/* YAML ------------------------------------------------------------------------------------- */

static bool add_cell(SheetReader *reader, json_t *row, const char *heading, json_t *value,
                     Error *error) {
    const SheetColumn *column = find_column(reader->sheet, heading);
    if (!column)
        return refuse_column(reader, heading, error);
    if (!check_unit(heading, error))
        return false;
    if (json_at(row, column->name))
        return error_input(error, "%s is given twice", column->name);
    if (json_is_object(value) || json_is_array(value))
        json_put(row, column->name, value);
    else if (!json_is_null(value))
        json_put_text(row, column->name,
                      text_trim(&reader->arena, json_is_string(value)
                                                    ? json_string_value(value)
                                                    : json_canonical(&reader->arena, value)));
    return true;
}

/* `key` is the first column, if the map does not have it. */
static bool read_map(SheetReader *reader, const char *key, json_t *cells, Error *error) {
    const SheetColumn *columns = reader->sheet->columns;
    json_t *row = json_object(), *value;
    const char *heading;
    json_put_text(row, columns[0].name, key);
    bool ok = json_is_object(cells) || add_cell(reader, row, columns[1].name, cells, error);
    json_object_foreach (cells, heading, value)
        ok = ok && add_cell(reader, row, heading, value, error);
    ok = ok && deliver(reader, json_incref(row), error);
    json_decref(row);
    return ok;
}

static bool on_object(void *context, json_t *object, const json_t *list, Error *error) {
    SheetReader *reader = context;
    const char *key;
    json_t *value, *item;
    size_t i;
    json_object_foreach (object, key, value)
        if (find_column(reader->sheet, key) && !json_is_object(value) && !json_is_array(value))
            return read_map(reader, NULL, object, error);
    json_object_foreach (object, key, value) {
        /* A list may have a name, as in "prices:". */
        json_array_foreach (value, i, item)
            if (!read_map(reader, NULL, item, error))
                return false;
        if (!json_is_array(value) && !read_map(reader, key, value, error))
            return false;
    }
    return true;
}

/* CSV -------------------------------------------------------------------------------------- */

typedef struct {
    size_t line;
    Texts cells; /* up to the last that is not empty */
} Record;

typedef struct {
    Arena *arena;
    LIST(Record) records;
    Record open;
    size_t last_whole_line;
    bool has_open_quote; /* which has swallowed all that follows that line */
} Parser;

static void on_cell(void *bytes, size_t length, void *context) {
    Parser *parser = context;
    LIST_PUSH(
        parser->arena, parser->open.cells,
        text_trim(parser->arena, length ? arena_copy_part(parser->arena, bytes, length) : ""));
}

static void on_record(int terminator, void *context) {
    Parser *parser = context;
    Texts *cells = &parser->open.cells;
    while (cells->count && !*cells->items[cells->count - 1])
        cells->count--;
    if (cells->count && *cells->items[0] != '#')
        LIST_PUSH(parser->arena, parser->records, parser->open);
    parser->open.cells = (Texts){0};
    parser->last_whole_line = parser->open.line;
}

/* libcsv counts no lines, so it is fed one at a time. */
static Parser parse_csv(Arena *arena, const char *text, char separator) {
    Parser parser = {arena};
    struct csv_parser csv;
    csv_init(&csv, CSV_REPALL_NL);
    csv_set_delim(&csv, (unsigned char)separator);
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\r\n");
        length += text_starts_with(text + length, "\r\n") ? 2 : text[length] != '\0';
        parser.open.line++;
        if (csv_parse(&csv, text, length, on_cell, on_record, &parser) != length)
            memory_exhausted();
    }
    csv_set_opts(&csv, CSV_STRICT | CSV_STRICT_FINI);
    parser.has_open_quote = csv_fini(&csv, on_cell, on_record, &parser) != 0;
    csv_free(&csv);
    return parser;
}

static bool is_header(const Sheet *sheet, const Record *record) {
    size_t known = 0;
    bool has_key = false;
    FOR_EACH (const char *, cell, record->cells) {
        const SheetColumn *column = strchr(*cell, ':') ? NULL : find_column(sheet, *cell);
        known += column != NULL;
        has_key |= column && column == sheet->columns;
    }
    return has_key && known > 1;
}

/* Sets each heading to the name of its column, or to NULL. */
static bool read_header(SheetReader *reader, Texts headings, Error *error) {
    FOR_EACH (const char *, heading, headings) {
        const SheetColumn *column = find_column(reader->sheet, *heading);
        if (!column && **heading &&
            (!reader->sheet->skips_other_columns || is_mistyped(reader, *heading)))
            return refuse_column(reader, *heading, error);
        if (column && !check_unit(*heading, error))
            return false;
        if (column && texts_contain((Texts){headings.items, (size_t)(heading - headings.items)},
                                    column->name))
            return error_input(error, "two columns give the %s", column->name);
        *heading = column ? column->name : NULL;
    }
    return true;
}

static bool read_record(SheetReader *reader, Texts names, Texts cells, Error *error) {
    if (cells.count > names.count)
        return error_input(error,
                           "it has %zu cells, and the header has %zu; a cell with the separator "
                           "in it needs quotes",
                           cells.count, names.count);
    json_t *row = json_object();
    for (size_t i = 0; i < cells.count; i++)
        if (names.items[i])
            json_put_text(row, names.items[i], cells.items[i]);
    return deliver(reader, row, error);
}

static bool read_records(SheetReader *reader, const Record *header, const Record *end,
                         Error *error) {
    for (const Record *record = header; record < end; record++)
        if (!(record == header ? read_header(reader, header->cells, error)
                               : read_record(reader, header->cells, record->cells, error)))
            return error_wrap(error, "line %zu", record->line);
    return true;
}

static bool read_text(SheetReader *reader, const char *path, const Buffer *file, Error *error) {
    const char *text = buffer_text(file);
    text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    bool is_text = strlen(buffer_text(file)) == file->length;
    for (const char *separator = ",;\t"; *separator && is_text; separator++) {
        const Parser parser = parse_csv(&reader->arena, text, *separator);
        FOR_EACH (const Record, record, parser.records) {
            if (!is_header(reader->sheet, record))
                continue;
            return parser.has_open_quote
                       ? error_input(error, "line %zu: a quote is never closed",
                                     parser.last_whole_line + 1)
                       : read_records(reader, record, parser.records.items + parser.records.count,
                                      error);
        }
    }
    const char *ending = text_or(strrchr(path, '.'), "");
    if (strcasestr(" .csv .tsv .txt .xls .xlsx .ods ",
                   arena_format(&reader->arena, " %s ", ending)))
        return is_text
                   ? error_input(error, "no line is a header, with columns such as %s and %s",
                                 reader->sheet->columns[0].name, reader->sheet->columns[1].name)
                   : error_input(error, "line 1: it holds zero bytes, as UTF-16 and workbooks do; "
                                        "save it as CSV in UTF-8");
    return !file->length ||
           decode_bytes(file->bytes, file->length, &(ObjectSink){reader, on_object}, error);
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
