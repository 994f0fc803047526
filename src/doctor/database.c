/* The database: where it is, whether a pass could write it, and whether it is intact. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "doctor/checks.h"
#include "observe/workload.h"
#include "pass/guards.h"
#include "store/commands.h"
#include "store/space.h"
#include "store/verify.h"

#define CHECK "database"

enum {
    MIN_FREE_BYTES = 100000000,
    WARNING_DAYS = 30,

    /* Not in linux/magic.h. */
    GFS2_TYPE = 0x01161970,
    GPFS_TYPE = 0x47504653,
    LUSTRE_TYPE = 0x0bd00bd0,
};

#define SHARED(name)                                                                               \
    CHECK_PROBLEM,                                                                                 \
        "it is on " name ", a network file system, where SQLite's log and locks are not safe"

static const struct {
    uint32_t type;
    CheckStatus status;
    const char *detail;
} UNSUITABLE_FILE_SYSTEMS[] = {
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
    {FUSE_SUPER_MAGIC, CHECK_WARNING,
     "it is on FUSE; if that leads over a network, SQLite's log and locks are not safe"},
    {TMPFS_MAGIC, CHECK_WARNING, "it is on tmpfs, and so is lost at a restart"},
    {OVERLAYFS_SUPER_MAGIC, CHECK_WARNING,
     "it is on an overlay, and so is lost with the container"},
};

static void report(Doctor *doctor, CheckStatus status, const char *detail, const char *fix) {
    doctor_report(doctor, CHECK, status, doctor->options->db_path, detail, fix);
}

static void check_file_system(Doctor *doctor, const char *path, int64_t file_bytes) {
    struct statfs system;
    if (statfs(path, &system) != 0) {
        report(doctor, CHECK_UNCHECKED,
               doctor_text(doctor, "could not determine its file system: %s", strerror(errno)),
               NULL);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(UNSUITABLE_FILE_SYSTEMS); i++)
        if (UNSUITABLE_FILE_SYSTEMS[i].type == (uint32_t)system.f_type)
            report(doctor, UNSUITABLE_FILE_SYSTEMS[i].status, UNSUITABLE_FILE_SYSTEMS[i].detail,
                   "put --db on a local disk or a block volume");
    /* An upgrade or a prune may write a WAL about as large as the file. */
    double free_bytes = (double)system.f_bavail * (double)system.f_frsize;
    if (free_bytes < (double)MAX(file_bytes, MIN_FREE_BYTES))
        report(doctor, system.f_bavail ? CHECK_WARNING : CHECK_PROBLEM,
               doctor_text(doctor, "its file system has only %.1f MB free", free_bytes / 1e6),
               "free some space, or lower --retain and run `plimsoll prune`");
}

/* A file that does not exist yet passes: its folder is checked separately. */
static bool check_writable(Doctor *doctor, const char *path, int mode) {
    if (faccessat(AT_FDCWD, path, mode, AT_EACCESS) == 0 || errno == ENOENT)
        return true;
    const char *cause = strerror(errno);
    report(doctor, CHECK_PROBLEM,
           doctor_text(doctor, "%s may not write %s: %s", commands_user(&doctor->diagnosis.arena),
                       path, cause),
           "run doctor as the user of the passes, give that user the files and their folder, or "
           "choose another --db");
    return false;
}

static const char *parent_of(Doctor *doctor, const char *path) {
    return dirname(arena_copy(&doctor->diagnosis.arena, path));
}

static bool is_missing(const char *path) {
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* Returns whether a pass could create or write the file. */
static bool check_location(Doctor *doctor, int64_t file_bytes) {
    /* SQLite keeps its log beside a symbolic link's target. */
    char *resolved = realpath(doctor->options->db_path, NULL);
    const char *path =
        arena_copy(&doctor->diagnosis.arena, text_or(resolved, doctor->options->db_path));
    free(resolved);
    const char *folder = parent_of(doctor, path);
    while (doctor->options->makes_db_folder && is_missing(folder))
        folder = parent_of(doctor, folder);
    if (is_missing(folder)) {
        report(doctor, CHECK_PROBLEM, doctor_text(doctor, "there is no folder %s", folder),
               "create it, or choose another --db");
        return false;
    }
    check_file_system(doctor, folder, file_bytes);
    return check_writable(doctor, path, R_OK | W_OK) &&
           check_writable(doctor, doctor_text(doctor, "%s-wal", path), R_OK | W_OK) &&
           check_writable(doctor, doctor_text(doctor, "%s-shm", path), R_OK | W_OK) &&
           check_writable(doctor, folder, W_OK | X_OK);
}

static void check_growth(Doctor *doctor, Db *db) {
    DiskUse disk;
    if (!space_on_disk(doctor->options->db_path, &disk))
        return;
    if (disk.wal_bytes > LONG_WAL_BYTES)
        report(doctor, CHECK_WARNING,
               doctor_text(doctor,
                           "its write-ahead log (WAL) has grown to %.1f MB, as it does while a "
                           "reader keeps a transaction open",
                           (double)disk.wal_bytes / 1e6),
               "end that reader, such as a sqlite3 shell or a pager; the next pass then empties "
               "the log");
    const int64_t seconds = space_seconds_until_full(db, disk.free_bytes);
    const double days = (double)seconds / (24 * 3600);
    if (seconds >= 0)
        report(doctor, days < WARNING_DAYS ? CHECK_WARNING : CHECK_OK,
               doctor_text(doctor,
                           "at its present rate of growth, it fills its file system in %.1f days",
                           days),
               days < WARNING_DAYS
                   ? "set --max-size to suit the volume, lower --retain, or enlarge the volume"
                   : NULL);
}

static bool check_record(Doctor *doctor, int64_t file_bytes) {
    Store store;
    Verification result;
    Error error;
    bool is_intact = store_open_for_checking(&store, doctor->options->db_path, &error) &&
                     verify_file(store.db, NULL, &result, &error);
    if (is_intact)
        check_growth(doctor, store.db);
    store_close(&store);
    if (is_intact)
        report(doctor, CHECK_OK,
               doctor_text(doctor, "the record is sound: %" PRId64 " rows in %.1f MB", result.rows,
                           (double)file_bytes / 1e6),
               NULL);
    else
        report(doctor, CHECK_PROBLEM, error.message,
               error.kind == ERROR_INPUT
                   ? "choose another --db, or the program that wrote this one"
                   : "keep the file as evidence, and restore a backup or start another");
    return is_intact;
}

static void open_private_copy(Doctor *doctor) {
    Error error;
    if (store_open_copy(&doctor->store, doctor->options->db_path, &error) &&
        runs_read_history(doctor->store.db, &doctor->diagnosis.arena, &doctor->history, &error))
        return;
    store_close(&doctor->store);
    report(doctor, CHECK_UNCHECKED,
           doctor_text(doctor, "its cluster and its clock are not known: %s", error.message),
           "set $TMPDIR to a folder with room for a copy of it");
}

void check_database(Doctor *doctor) {
    struct stat file;
    bool exists = stat(doctor->options->db_path, &file) == 0;
    if (exists && !S_ISREG(file.st_mode)) {
        report(doctor, CHECK_PROBLEM, "it is not a file", "give --db the name of a file");
        return;
    }
    int64_t bytes = exists ? file.st_size : 0;
    bool is_writable = check_location(doctor, bytes);
    if (!bytes && is_writable)
        report(doctor, CHECK_OK, "there is no record yet; the first pass starts one", NULL);
    else if (bytes && faccessat(AT_FDCWD, doctor->options->db_path, R_OK, AT_EACCESS) == 0 &&
             check_record(doctor, bytes))
        open_private_copy(doctor);
}

/* A cluster that cannot be identified is left to the check of permissions. */
void check_binding(Doctor *doctor) {
    Error error;
    if (!doctor->store.db)
        return;
    const char *uid =
        workload_identify(doctor->source.cluster.client, &doctor->diagnosis.arena, &error);
    if (runs_check_source(&doctor->store, &doctor->history, false, uid, &error))
        return;
    report(doctor, CHECK_PROBLEM, error.message, "give each cluster a database of its own");
    store_close(&doctor->store);
}
