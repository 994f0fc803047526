/* Growable bytes. A zeroed Buffer is empty. Once written to, `bytes` always ends in a NUL that
 * `length` does not count. The owner calls buffer_free. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t length);
void buffer_format(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Borrowed until the next write; never NULL. */
const char *buffer_text(const Buffer *buffer);

/* Appends a small file, such as a certificate or a token. */
bool buffer_read_file(Buffer *buffer, const char *path, Error *error);

/* The same with a limit of the caller's; 0 is that of a small file. */
bool buffer_read_file_up_to(Buffer *buffer, const char *path, int mebibytes, Error *error);

void buffer_drop_front(Buffer *buffer, size_t length);
void buffer_clear(Buffer *buffer);
void buffer_free(Buffer *buffer);

/* The path as it may appear in an error. It is withheld if it looks like a file's contents, since
 * a user may have pasted a private key in place of its path. */
const char *buffer_path_to_show(const char *path);
