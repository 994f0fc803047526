#include "base/log.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

#define WIPE_LINE "\r\033[K"

static bool progress_enabled;
static _Thread_local bool progress_shown;

static void print(const char *before, const char *text, const char *after) {
    Arena scratch = {0};
    fprintf(stderr, "%s%s%s%s", progress_shown ? WIPE_LINE : "", before,
            text_for_terminal(&scratch, text), after);
    progress_shown = false;
    arena_free(&scratch);
}

void log_warning(const char *format, ...) {
    Arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    print("plimsoll: warning: ", arena_vformat(&scratch, format, arguments), "\n");
    va_end(arguments);
    arena_free(&scratch);
}

void log_error(const char *message) {
    print("plimsoll: ", message, "\n");
}

void log_enable_progress(bool enabled) {
    progress_enabled = enabled && isatty(STDERR_FILENO);
}

void log_progress(const char *format, ...) {
    if (!progress_enabled)
        return;
    char line[80]; /* A line that wraps cannot be wiped. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    print("", line, "");
    progress_shown = true;
}

void log_progress_end(void) {
    print("", "", "");
}
