/* The database: where it lies, whether a pass could write it, and whether it is sound. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "doctor/checkup.h"
#include "observe/workload.h"
#include "pass/guards.h"
#include "store/commands.h"
#include "store/verify.h"

#define CHECK "database"

enum {
    LEAST_FREE_BYTES = 100000000,

    /* Not in linux/magic.h. */
    GFS2_TYPE = 0x01161970,
    GPFS_TYPE = 0x47504653,
    LUSTRE_TYPE = 0x0bd00bd0,
};

#define SHARED(name)                                                                               \
    STATUS_PROBLEM,                                                                                \
        "it is on " name ", a network file system, where SQLite's log and locks are not safe"

static const struct {
    uint32_t type;
    Status status;
    const char *detail;
} UNFIT_FILE_SYSTEMS[] = {
    {NFS_SUPER_MAGIC, SHARED("NFS")},
    {SMB_SUPER_MAGIC, SHARED("SMB")},
    {SMB2_SUPER_MAGIC, SHARED("SMB")},
    {CIFS_SUPER_MAGIC, SHARED("SMB")},
    {CEPH_SUPER_MAGIC, SHARED("CephFS")},
    {AFS_SUPER_MAGIC, SHARED("AFS")},
    {AFS_FS_MAGIC, SHARED("AFS")},
    {CODA_SUPER_MAGIC, SHARED("Coda")},
    {V9FS_MAGIC, SHARED("9P")},
    {OCFS2_SUPER_MAGIC, SHARED("OCFS2")},
    {GFS2_TYPE, SHARED("GFS2")},
    {GPFS_TYPE, SHARED("GPFS")},
    {LUSTRE_TYPE, SHARED("Lustre")},
    {FUSE_SUPER_MAGIC, STATUS_WARNING,
     "it is on FUSE; if that leads over a network, SQLite's log and locks are not safe"},
    {TMPFS_MAGIC, STATUS_WARNING, "it is on tmpfs, and so is lost at a restart"},
    {OVERLAYFS_SUPER_MAGIC, STATUS_WARNING,
     "it is on an overlay, and so is lost with the container"},
};

static void say(Checkup *checkup, Status status, const char *detail, const char *mend) {
    checkup_say(checkup, CHECK, status, checkup->options->db_path, detail, mend);
}

static void check_file_system(Checkup *checkup, const char *path, int64_t file_bytes) {
    struct statfs system;
    if (statfs(path, &system) != 0) {
        say(checkup, STATUS_UNCHECKED,
            checkup_text(checkup, "could not learn its file system: %s", strerror(errno)), NULL);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(UNFIT_FILE_SYSTEMS); i++)
        if (UNFIT_FILE_SYSTEMS[i].type == (uint32_t)system.f_type)
            say(checkup, UNFIT_FILE_SYSTEMS[i].status, UNFIT_FILE_SYSTEMS[i].detail,
                "put --db on a local disk or a block volume");
    /* An upgrade or a prune may log about as much as the file holds. */
    double free_bytes = (double)system.f_bavail * (double)system.f_frsize;
    if (free_bytes < (double)MAX(file_bytes, LEAST_FREE_BYTES))
        say(checkup, system.f_bavail ? STATUS_WARNING : STATUS_PROBLEM,
            checkup_text(checkup, "its file system has only %.1f MB free", free_bytes / 1e6),
            "make room, or lower --retain and run `plimsoll prune`");
}

/* One that does not exist will be created, which its folder decides. */
static bool check_writable(Checkup *checkup, const char *path, int mode) {
    if (faccessat(AT_FDCWD, path, mode, AT_EACCESS) == 0 || errno == ENOENT)
        return true;
    const char *cause = strerror(errno);
    say(checkup, STATUS_PROBLEM,
        checkup_text(checkup, "%s may not write %s: %s", commands_user(&checkup->arena), path,
                     cause),
        "run doctor as the user of the passes, give that user the files and their folder, or "
        "choose another --db");
    return false;
}

static const char *parent_of(Checkup *checkup, const char *path) {
    return dirname(arena_copy(&checkup->arena, path));
}

static bool is_missing(const char *path) {
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* Returns whether a pass could create or write the file. */
static bool check_place(Checkup *checkup, int64_t file_bytes) {
    /* SQLite keeps its log beside the file that a link leads to. */
    char *resolved = realpath(checkup->options->db_path, NULL);
    const char *path = arena_copy(&checkup->arena, text_or(resolved, checkup->options->db_path));
    free(resolved);
    const char *folder = parent_of(checkup, path);
    while (checkup->options->makes_db_folder && is_missing(folder))
        folder = parent_of(checkup, folder);
    if (is_missing(folder)) {
        say(checkup, STATUS_PROBLEM, checkup_text(checkup, "there is no folder %s", folder),
            "create it, or choose another --db");
        return false;
    }
    check_file_system(checkup, folder, file_bytes);
    return check_writable(checkup, path, R_OK | W_OK) &&
           check_writable(checkup, checkup_text(checkup, "%s-wal", path), R_OK | W_OK) &&
           check_writable(checkup, checkup_text(checkup, "%s-shm", path), R_OK | W_OK) &&
           check_writable(checkup, folder, W_OK | X_OK);
}

static bool check_record(Checkup *checkup, int64_t file_bytes) {
    Store store;
    Verification result;
    Error error;
    bool is_sound = store_open_for_checking(&store, checkup->options->db_path, &error) &&
                    verify_file(store.db, NULL, &result, &error);
    store_close(&store);
    if (is_sound)
        say(checkup, STATUS_OK,
            checkup_text(checkup, "the record is sound: %" PRId64 " rows in %.1f MB", result.rows,
                         (double)file_bytes / 1e6),
            NULL);
    else
        say(checkup, STATUS_PROBLEM, error.message,
            error.kind == ERROR_INPUT
                ? "choose another --db, or the program that wrote this one"
                : "keep the file as evidence, and restore a backup or start another");
    return is_sound;
}

static void take_copy(Checkup *checkup) {
    Error error;
    if (store_open_copy(&checkup->store, checkup->options->db_path, &error) &&
        runs_read_history(checkup->store.db, &checkup->arena, &checkup->history, &error))
        return;
    store_close(&checkup->store);
    say(checkup, STATUS_UNCHECKED,
        checkup_text(checkup, "its cluster and its clock are not known: %s", error.message),
        "set $TMPDIR to a folder with room for a copy of it");
}

void check_database(Checkup *checkup) {
    struct stat file;
    bool exists = stat(checkup->options->db_path, &file) == 0;
    if (exists && !S_ISREG(file.st_mode)) {
        say(checkup, STATUS_PROBLEM, "it is not a file", "give --db the name of a file");
        return;
    }
    int64_t bytes = exists ? file.st_size : 0;
    bool is_writable = check_place(checkup, bytes);
    if (!bytes && is_writable)
        say(checkup, STATUS_OK, "there is no record yet; the first pass starts one", NULL);
    else if (bytes && faccessat(AT_FDCWD, checkup->options->db_path, R_OK, AT_EACCESS) == 0 &&
             check_record(checkup, bytes))
        take_copy(checkup);
}

/* A cluster that cannot be identified is left to the check of permissions. */
void check_binding(Checkup *checkup) {
    Error error;
    if (!checkup->store.db)
        return;
    const char *uid = workload_identify(checkup->source.client, &checkup->arena, &error);
    if (guard_source(&checkup->store, &checkup->history, false, uid, &error))
        return;
    say(checkup, STATUS_PROBLEM, error.message, "give each cluster a database of its own");
    store_close(&checkup->store);
}
