#include "decode/input.h"

#include <errno.h>
#include <string.h>

bool input_advance(Input *input, size_t size, Error *error) {
    input->bytes_before += input->length;
    input->lines_before = input_line_at(input, input->length) - 1;
    input->lines = input->counted_to = 0;
    input->chunk = memory_resize(input->chunk, size);
    input->length = fread(input->chunk, 1, size, input->stream);
    return !ferror(input->stream) || error_input(error, "could not read: %s", strerror(errno));
}

size_t input_line_at(Input *input, size_t offset) {
    for (size_t end = MIN(offset, input->length); input->counted_to < end;) {
        const char *found = memchr(input->chunk + input->counted_to, '\n', end - input->counted_to);
        input->lines += found != NULL;
        input->counted_to = found ? (size_t)(found + 1 - input->chunk) : end;
    }
    return input->lines_before + input->lines + 1;
}

bool input_check_size(size_t bytes, size_t values, Error *error) {
    if (bytes > (size_t)DECODE_MAX_OBJECT_MIB << 20)
        return error_input(error, "an object is larger than %d MiB", DECODE_MAX_OBJECT_MIB);
    return values <= DECODE_MAX_VALUES ||
           error_input(error, "an object holds more than %d values", DECODE_MAX_VALUES);
}
