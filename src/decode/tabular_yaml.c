#include "base/text.h"
#include "decode/decode.h"
#include "decode/tabular_reader.h"

static bool add_cell(TabularReader *reader, json_t *row, const char *heading, json_t *value,
                     Error *error) {
    const TabularColumn *column = tabular_find_column(reader->format, heading);
    if (!column)
        return tabular_refuse_column(reader, heading, error);
    if (!tabular_check_heading(reader->format, tabular_read_heading(reader, heading), error))
        return false;
    if (json_at(row, column->name))
        return error_input(error, "%s is given twice", column->name);
    if (json_is_object(value) || json_is_array(value))
        json_put(row, column->name, value);
    else if (!json_is_null(value))
        json_put_text(
            row, column->name,
            tabular_trim_cell(&reader->arena, json_is_string(value)
                                                  ? json_string_value(value)
                                                  : json_canonical(&reader->arena, value)));
    return true;
}

/* `key` is the first column, if the map does not have it. */
static bool read_map(TabularReader *reader, const char *key, json_t *cells, Error *error) {
    const TabularColumn *columns = reader->format->columns;
    json_t *row = json_object(), *value;
    const char *heading;
    json_put_text(row, columns[0].name, tabular_trim_cell(&reader->arena, text_or(key, "")));
    bool ok = json_is_object(cells) || add_cell(reader, row, columns[1].name, cells, error);
    json_object_foreach (cells, heading, value)
        ok = ok && add_cell(reader, row, heading, value, error);
    ok = ok && tabular_deliver(reader, json_incref(row), error);
    json_decref(row);
    return ok;
}

static bool on_object(void *context, json_t *object, const json_t *list, Error *error) {
    TabularReader *reader = context;
    const char *key;
    json_t *value, *item;
    size_t i;
    json_object_foreach (object, key, value)
        if (tabular_find_column(reader->format, key) && !json_is_object(value) &&
            !json_is_array(value))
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

bool tabular_read_yaml(TabularReader *reader, const Buffer *file, Error *error) {
    return decode_bytes(buffer_text(file), file->length, &(ObjectSink){reader, on_object}, error);
}
