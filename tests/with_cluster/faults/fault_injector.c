/* A library to preload, which makes one call of an unchanged program fail, or kills it there.
 *
 *   FAULT_KIND     the calls that count: allocation, sqlite, disk, network or checkpoint
 *   FAULT_AT       the one that fails, from 1; or 0 for none
 *   FAULT_BY       "error", "errors" for it and all that follow, "kill" or "stop"
 *   FAULT_SYNCS    how many times the program syncs a file before the counting starts
 *   FAULT_COUNTS   a file of 64-bit numbers: the count, and then where each call came from */
#include <curl/curl.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))

/* Calls the function that this library overrides. */
#define REAL(name, ...)                                                                            \
    __extension__({                                                                                \
        static __typeof__(name) *_Atomic real;                                                     \
        if (!real)                                                                                 \
            real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                    \
        real(__VA_ARGS__);                                                                         \
    })

enum {
    PAGE_BYTES = 4096
};

static const char *kind, *action;
static uint64_t failing_call, syncs_to_await, counts_length;
static _Atomic uint64_t *counts, syncs;
static _Thread_local bool is_error_ours, is_exempt;
static _Thread_local int sqlite_depth;

static const char *required_env(const char *name) {
    const char *value = getenv(name);
    if (!value)
        abort();
    return value;
}

__attribute__((constructor)) static void read_settings(void) {
    int file = open(required_env("FAULT_COUNTS"), O_RDWR | O_CLOEXEC);
    struct stat status;
    if (fstat(file, &status) != 0)
        abort();
    counts = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    counts_length = (size_t)status.st_size / sizeof *counts;
    close(file);
    failing_call = strtoull(required_env("FAULT_AT"), NULL, 10);
    syncs_to_await = strtoull(required_env("FAULT_SYNCS"), NULL, 10);
    action = required_env("FAULT_BY");
    kind = required_env("FAULT_KIND");
}

static bool fails(const char *call_kind, uint64_t call_site, int cause) {
    if (!kind || strcmp(kind, call_kind) != 0 || syncs < syncs_to_await || is_exempt)
        return false;
    uint64_t number = ++counts[0];
    if (number < counts_length)
        counts[number] = call_site;
    if (!failing_call || number < failing_call ||
        (number > failing_call && strcmp(action, "errors") != 0))
        return false;
    if (strcmp(action, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(action, "stop") == 0)
        return raise(SIGSTOP);
    errno = cause;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void *malloc(size_t size) {
    return fails("allocation", CALLER, ENOMEM) ? NULL : REAL(malloc, size);
}

void *calloc(size_t count, size_t size) {
    return fails("allocation", CALLER, ENOMEM) ? NULL : REAL(calloc, count, size);
}

void *realloc(void *pointer, size_t size) {
    return fails("allocation", CALLER, ENOMEM) ? NULL : REAL(realloc, pointer, size);
}

/* glibc itself crashes if an allocation fails while it reads nsswitch.conf. */
struct passwd *getpwuid(uid_t uid) {
    is_exempt = true;
    struct passwd *user = REAL(getpwuid, uid);
    is_exempt = false;
    return user;
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    /* The log starts with a short header, so this is the database's first page. */
    if (count == PAGE_BYTES && offset == 0)
        fails("checkpoint", CALLER, 0);
    return fails("disk", CALLER + count, ENOSPC) ? -1 : REAL(pwrite64, file, bytes, count, offset);
}

ssize_t pread64(int file, void *bytes, size_t count, off64_t offset) {
    return fails("disk", CALLER + count, EIO) ? -1 : REAL(pread64, file, bytes, count, offset);
}

int ftruncate64(int file, off64_t length) {
    return fails("disk", CALLER, EIO) ? -1 : REAL(ftruncate64, file, length);
}

int fsync(int file) {
    return fails("disk", CALLER + syncs++, EIO) ? -1 : REAL(fsync, file);
}

int fdatasync(int file) {
    return fails("disk", CALLER + syncs++, EIO) ? -1 : REAL(fdatasync, file);
}

/* Just before a request is sent, and just after its reply has come. These never fail: they are
 * points to kill at. */
CURLMcode curl_multi_add_handle(CURLM *multi, CURL *curl) {
    fails("network", CALLER, 0);
    return REAL(curl_multi_add_handle, multi, curl);
}

CURLMcode curl_multi_remove_handle(CURLM *multi, CURL *curl) {
    fails("network", CALLER, 0);
    return REAL(curl_multi_remove_handle, multi, curl);
}

/* Each statement counts as a call site. SQLite's calls to itself do not count. */
static bool statement_fails(uint64_t call_site, const char *sql) {
    for (int i = 0; sql && sql[i] && i < 80; i++)
        call_site = call_site * 31 + (unsigned char)sql[i];
    return is_error_ours = !sqlite_depth && fails("sqlite", call_site, EIO);
}

#define SQLITE_CALL(name, sql, ...)                                                                \
    if (statement_fails(CALLER, sql))                                                              \
        return SQLITE_IOERR;                                                                       \
    sqlite_depth++;                                                                                \
    int code = REAL(name, __VA_ARGS__);                                                            \
    sqlite_depth--;                                                                                \
    return code

int sqlite3_open_v2(const char *path, sqlite3 **db, int flags, const char *vfs) {
    int code = REAL(sqlite3_open_v2, path, db, flags, vfs);
    return statement_fails(CALLER, NULL) ? SQLITE_IOERR : code;
}

int sqlite3_prepare_v2(sqlite3 *db, const char *sql, int length, sqlite3_stmt **statement,
                       const char **rest) {
    *statement = NULL;
    SQLITE_CALL(sqlite3_prepare_v2, sql, db, sql, length, statement, rest);
}

int sqlite3_exec(sqlite3 *db, const char *sql, int (*on_row)(void *, int, char **, char **),
                 void *context, char **message) {
    SQLITE_CALL(sqlite3_exec, sql, db, sql, on_row, context, message);
}

int sqlite3_bind_text(sqlite3_stmt *statement, int index, const char *text, int length,
                      void (*release)(void *)) {
    SQLITE_CALL(sqlite3_bind_text, NULL, statement, index, text, length, release);
}

int sqlite3_step(sqlite3_stmt *statement) {
    SQLITE_CALL(sqlite3_step, sqlite3_sql(statement), statement);
}

int sqlite3_backup_step(sqlite3_backup *backup, int pages) {
    SQLITE_CALL(sqlite3_backup_step, NULL, backup, pages);
}

const char *sqlite3_errmsg(sqlite3 *db) {
    return is_error_ours ? sqlite3_errstr(SQLITE_IOERR) : REAL(sqlite3_errmsg, db);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
