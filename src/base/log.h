/* What the program says on standard error: trouble, and progress if that is a terminal. */
#pragma once

#include <stdbool.h>

void log_warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_error(const char *message);

void log_enable_progress(bool enabled);

/* Rewrites one line, which the next message or log_progress_end wipes. */
void log_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_progress_end(void);
