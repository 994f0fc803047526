#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"

/* The copy gets its name only once it is complete and synced. */
bool commands_write_copy(Db *db, Arena *arena, const char *path, int64_t *bytes, Error *error) {
    struct stat written = {0};
    char *partial = arena_format(arena, "%s%s.partial-XXXXXX", *path == '/' ? "" : "./", path);
    int file = mkostemp(partial, O_CLOEXEC);
    if (file < 0)
        return error_input(error, "could not write beside %s: %s", path, strerror(errno));
    db_run(db, "VACUUM INTO :path", BIND_TEXT(":path", partial));
    bool ok = db_check(db, error) || error_wrap(error, "could not write %s", path);
    if (ok && (fsync(file) != 0 || fstat(file, &written) != 0 || rename(partial, path) != 0))
        ok = error_failed(error, "could not write %s: %s", path, strerror(errno));
    if (!ok)
        unlink(partial);
    close(file);
    *bytes = written.st_size;
    return ok;
}

/* SQLite would apply it to the copy. One that is empty holds nothing to apply. */
bool commands_check_no_log(Arena *arena, const char *path, Error *error) {
    const char *log = arena_format(arena, "%s-wal", path);
    struct stat status;
    return stat(log, &status) != 0 || (access(path, F_OK) == 0 && !status.st_size) ||
           error_input(error, "%s is left from another database; remove it, or choose another name",
                       log);
}

static bool check_destination(Arena *arena, const char *path, Error *error) {
    if (access(path, F_OK) == 0)
        return error_input(error, "%s is there already, and a backup replaces nothing", path);
    return commands_check_no_log(arena, path, error);
}

bool commands_back_up(Db *db, Arena *arena, const char *path, int64_t *bytes, Error *error) {
    return check_destination(arena, path, error) &&
           commands_write_copy(db, arena, path, bytes, error);
}

bool command_backup(Flags *flags, Error *error) {
    const char *path = flags->arguments.count ? flags->arguments.items[0] : flags->out;
    if (text_is_empty(path) || (flags->out && flags->arguments.count))
        return error_input(error, "backup needs one file to write: plimsoll backup FILE");
    Store store = {.lock = -1};
    int64_t bytes;
    const char *database = commands_database_path(flags, error);
    bool ok = database && store_open_as_it_is(&store, database, error) &&
              commands_back_up(store.db, &flags->arena, path, &bytes, error);
    if (ok && !output_object_as_data(flags->output, json_pack("{so sI}", "path", json_text(path),
                                                              "bytes", (json_int_t)bytes)))
        output_line("Wrote %s (%.1f MB).", path, (double)bytes / 1e6);
    store_close(&store);
    return ok;
}
