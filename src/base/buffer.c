#include "base/buffer.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    SPARE_BYTES = 256,
    SMALL_FILE_MIB = 4
};

static char *reserve(Buffer *buffer, size_t extra) {
    if (buffer->capacity - buffer->length <= extra) {
        buffer->capacity = MAX(2 * buffer->capacity, buffer->length + extra + SPARE_BYTES);
        buffer->bytes = memory_resize(buffer->bytes, buffer->capacity);
    }
    return buffer->bytes + buffer->length;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t length) {
    memcpy(reserve(buffer, length), bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(reserve(buffer, length), length + 1, format, arguments);
    va_end(arguments);
    buffer->length += length;
}

const char *buffer_text(const Buffer *buffer) {
    return buffer->length ? buffer->bytes : "";
}

const char *buffer_path_to_show(const char *path) {
    return strchr(path, '\n') || strlen(path) > NAME_MAX
               ? "(what looks like a file's contents, and not its name)"
               : path;
}

bool buffer_read_file(Buffer *buffer, const char *path, Error *error) {
    return buffer_read_file_up_to(buffer, path, 0, error);
}

bool buffer_read_file_up_to(Buffer *buffer, const char *path, int mebibytes, Error *error) {
    mebibytes = mebibytes ? mebibytes : SMALL_FILE_MIB;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_input(error, "could not open %s: %s", buffer_path_to_show(path),
                           strerror(errno));
    const size_t limit = buffer->length + ((size_t)mebibytes << 20);
    char chunk[4096];
    for (size_t got; buffer->length <= limit && (got = fread(chunk, 1, sizeof chunk, file));)
        buffer_append(buffer, chunk, got);
    bool ok = true;
    if (ferror(file))
        ok = error_input(error, "could not read %s: %s", path, strerror(errno));
    else if (buffer->length > limit)
        ok = error_input(error, "%s is larger than %d MiB", path, mebibytes);
    fclose(file);
    return ok;
}

void buffer_drop_front(Buffer *buffer, size_t length) {
    buffer->length -= length;
    if (length)
        memmove(buffer->bytes, buffer->bytes + length, buffer->length + 1);
}

void buffer_clear(Buffer *buffer) {
    buffer->length = 0;
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
