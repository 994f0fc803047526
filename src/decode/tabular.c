/* Reads the file, and picks CSV or YAML by its content and its extension. */
#include <string.h>

#include "base/text.h"
#include "decode/tabular_reader.h"

static bool read_text(TabularReader *reader, const char *path, const Buffer *file, Error *error) {
    bool is_text = strlen(buffer_text(file)) == file->length, has_header = false;
    bool ok = !is_text || tabular_read_csv(reader, buffer_text(file), &has_header, error);
    if (has_header)
        return ok;
    const char *extension = text_or(strrchr(path, '.'), "");
    if (!strcasestr(" .csv .tsv .txt .xls .xlsx .ods ",
                    arena_format(&reader->arena, " %s ", extension)))
        return tabular_read_yaml(reader, file, error);
    return is_text ? error_input(error, "no line is a header, with columns such as %s and %s",
                                 reader->format->columns[0].name, reader->format->columns[1].name)
                   : error_input(error, "line 1: it holds zero bytes, as UTF-16 and workbooks do; "
                                        "save it as CSV in UTF-8");
}

bool tabular_read(const char *path, const TabularFormat *format, Error *error) {
    TabularReader reader = {format};
    Buffer file = {0};
    bool ok = buffer_read_file_up_to(&file, path, format->most_mebibytes, error) &&
              ((read_text(&reader, path, &file, error) &&
                (reader.rows || error_input(error, "it has no rows"))) ||
               error_wrap(error, "%s", path));
    buffer_free(&file);
    arena_free(&reader.arena);
    return ok;
}
