/* What the program says on standard error, as text or as one JSON object a line. Any thread may
 * call any of these. */
#pragma once

#include <stdbool.h>

#include "base/list.h"

void log_enable_json(bool enabled);
bool log_is_json(void);

/* Starts each line of text with the time. JSON always has it. */
void log_enable_timestamps(void);

/* Drops log_info and progress. */
void log_be_quiet(bool quiet);

/* What a long-running process says when all is well. */
void log_info(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_error(const char *message);

/* Adds this thread's warnings to `warnings` and prints none, until it is called with NULLs. */
void log_collect_warnings(Arena *arena, Texts *warnings);

/* An error that needs no memory to tell. `literal` holds nothing that JSON would escape. */
void log_last_words(const char *literal);

/* Only text on a terminal shows progress. */
void log_enable_progress(bool enabled);

/* Rewrites one line, which the next message or log_progress_end wipes. */
void log_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_progress_end(void);
