#include "base/log.h"

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"

#define WIPE_LINE "\r\033[K"

typedef struct {
    const char *name, *prefix;
} Level;

static const Level INFO = {"info", ""}, WARNING = {"warning", "warning: "}, FAILURE = {"error", ""};

typedef struct {
    char text[sizeof "2026-03-01T09:30:00.000Z"];
} Timestamp;

static atomic_bool is_json, has_timestamps, is_quiet, shows_progress;
static bool is_progress_shown; /* guarded by the lock of stderr */

static _Thread_local Arena *collector_arena;
static _Thread_local Texts *collected_warnings;

void log_enable_json(bool enabled) {
    is_json = enabled;
}

bool log_is_json(void) {
    return is_json;
}

void log_enable_timestamps(void) {
    has_timestamps = true;
}

void log_be_quiet(bool quiet) {
    is_quiet = quiet;
}

void log_enable_progress(bool enabled) {
    shows_progress = enabled && isatty(STDERR_FILENO);
}

static Timestamp timestamp_now(void) {
    struct timespec now;
    struct tm parts;
    Timestamp stamp = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length = strftime(stamp.text, sizeof stamp.text, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(stamp.text + length, sizeof stamp.text - length, ".%03ldZ", now.tv_nsec / 1000000);
    return stamp;
}

/* Locks stderr, and gives what must be written first. */
static const char *begin_line(bool is_progress) {
    flockfile(stderr);
    const char *wipe = is_progress_shown ? WIPE_LINE : "";
    is_progress_shown = is_progress;
    return wipe;
}

static void print_text(Level level, const char *text) {
    Timestamp stamp = has_timestamps ? timestamp_now() : (Timestamp){0};
    fprintf(stderr, "%s%s%splimsoll: %s%s\n", begin_line(false), stamp.text, *stamp.text ? " " : "",
            level.prefix, text);
    funlockfile(stderr);
}

static void print_json(Level level, const char *encoded_message) {
    fprintf(stderr, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":%s}\n", timestamp_now().text,
            level.name, encoded_message);
}

static void print(Level level, const char *message) {
    Arena scratch = {0};
    if (is_json) {
        json_t *text = json_text(message);
        print_json(level, json_canonical(&scratch, text));
        json_decref(text);
    } else {
        print_text(level, text_for_terminal(&scratch, message));
    }
    arena_free(&scratch);
}

__attribute__((format(printf, 2, 0))) static void print_formatted(Level level, const char *format,
                                                                  va_list arguments) {
    Arena scratch = {0};
    print(level, arena_vformat(&scratch, format, arguments));
    arena_free(&scratch);
}

void log_info(const char *format, ...) {
    if (is_quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_formatted(INFO, format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (collected_warnings)
        LIST_PUSH(collector_arena, *collected_warnings,
                  arena_vformat(collector_arena, format, arguments));
    else
        print_formatted(WARNING, format, arguments);
    va_end(arguments);
}

void log_collect_warnings(Arena *arena, Texts *warnings) {
    collector_arena = arena;
    collected_warnings = warnings;
}

void log_error(const char *message) {
    print(FAILURE, message);
}

void log_last_words(const char *literal) {
    char quoted[128];
    snprintf(quoted, sizeof quoted, "\"%s\"", literal);
    if (is_json)
        print_json(FAILURE, quoted);
    else
        print_text(FAILURE, literal);
}

void log_progress(const char *format, ...) {
    if (!shows_progress || is_quiet || is_json)
        return;
    char line[80]; /* A line that wraps cannot be wiped. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    Arena scratch = {0};
    const char *text = text_for_terminal(&scratch, line);
    fprintf(stderr, "%s%s", begin_line(true), text);
    funlockfile(stderr);
    arena_free(&scratch);
}

void log_progress_end(void) {
    fputs(begin_line(false), stderr);
    funlockfile(stderr);
}
