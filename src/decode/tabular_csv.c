#include <csv.h>
#include <string.h>

#include "base/text.h"
#include "decode/tabular_reader.h"

enum {
    MOST_COLUMNS = 1000
};

typedef struct {
    size_t line;
    Texts cells; /* up to the last that is not empty */
} Record;

typedef struct {
    Arena *arena;
    LIST(Record) records;
    Record open;
    size_t last_whole_line;
    bool has_open_quote; /* an unclosed quote, which took in all after that line */
} Parser;

static void on_cell(void *bytes, size_t length, void *context) {
    Parser *parser = context;
    LIST_PUSH(parser->arena, parser->open.cells,
              tabular_trim_cell(parser->arena,
                                length ? arena_copy_part(parser->arena, bytes, length) : ""));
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

static bool is_header(const TabularFormat *format, const Record *record) {
    size_t known = 0;
    bool has_key = false;
    for (size_t i = 0; i < MIN(record->cells.count, MOST_COLUMNS); i++) {
        const char *cell = record->cells.items[i];
        const TabularColumn *column = strchr(cell, ':') ? NULL : tabular_find_column(format, cell);
        known += column != NULL;
        has_key |= column && column == format->columns;
    }
    return has_key && known > 1;
}

typedef LIST(TabularHeading) Headings;

static bool read_header(TabularReader *reader, Texts cells, Headings *headings, Error *error) {
    if (cells.count > MOST_COLUMNS)
        return error_input(error, "it has more than %d columns", MOST_COLUMNS);
    FOR_EACH (const char *, cell, cells) {
        const TabularHeading heading = tabular_read_heading(reader, *cell);
        if (!heading.column && **cell &&
            (!reader->format->skips_other_columns || tabular_is_mistyped(reader, *cell)))
            return tabular_refuse_column(reader, *cell, error);
        if (!tabular_check_heading(reader->format, heading, error))
            return false;
        FOR_EACH (const TabularHeading, earlier, *headings)
            if (heading.column && earlier->column == heading.column)
                return error_input(error, "two columns give the %s", heading.column->name);
        LIST_PUSH(&reader->arena, *headings, heading);
    }
    return true;
}

static bool read_record(TabularReader *reader, Headings headings, Texts cells, Error *error) {
    const TabularFormat *format = reader->format;
    if (cells.count > headings.count)
        return error_input(error,
                           "it has %zu cells, and the header has %zu; a cell with the separator "
                           "in it needs quotes",
                           cells.count, headings.count);
    for (size_t i = 0; i < cells.count && format->check_skipped_cell; i++)
        if (!headings.items[i].column &&
            !format->check_skipped_cell(headings.items[i], cells.items[i], error))
            return false;
    json_t *row = json_object();
    for (size_t i = 0; i < cells.count; i++)
        if (headings.items[i].column)
            json_put_text(row, headings.items[i].column->name, cells.items[i]);
    return tabular_deliver(reader, row, error);
}

static bool read_records(TabularReader *reader, const Record *header, const Record *end,
                         Error *error) {
    Headings headings = {0};
    for (const Record *record = header; record < end; record++)
        if (!(record == header ? read_header(reader, header->cells, &headings, error)
                               : read_record(reader, headings, record->cells, error)))
            return error_wrap(error, "line %zu", record->line);
    return true;
}

bool tabular_read_csv(TabularReader *reader, const char *text, bool *has_header, Error *error) {
    text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    bool ok = true;
    for (const char *separator = ",;\t"; *separator && !*has_header; separator++) {
        Arena scratch = {0};
        const Parser parser = parse_csv(&scratch, text, *separator);
        FOR_EACH (const Record, record, parser.records) {
            *has_header = is_header(reader->format, record);
            if (!*has_header)
                continue;
            if (reader->format->has_semicolons)
                *reader->format->has_semicolons = *separator == ';';
            ok = parser.has_open_quote
                     ? error_input(error, "line %zu: a quote is never closed",
                                   parser.last_whole_line + 1)
                     : read_records(reader, record, parser.records.items + parser.records.count,
                                    error);
            break;
        }
        arena_free(&scratch);
    }
    return ok;
}
