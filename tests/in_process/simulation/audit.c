#include "audit.h"

#include "cli/flags.h"
#include "replay/replay.h"
#include "store/coverage.h"
#include "store/verify.h"
#include "world.h"

static void verify(Db *db) {
    Error error;
    db_begin_read(db);
    REQUIRE_OK("verify", verify_file(db, NULL, &(Verification){0}, &error), error);
    db_rollback(db);
    tally("Checks", "verify", 1);
}

static bool restore_flags(void *context, const char *stored, ReplayFlags *chosen, Error *error) {
    Flags *flags = context;
    json_t *config = json_loads(stored, 0, NULL);
    flags_free(flags);
    const bool ok = flags_restore(flags, config, error);
    *chosen = (ReplayFlags){&flags->pass.policy, arena_copy(&flags->arena, stored)};
    json_decref(config);
    return ok;
}

static void replay(Db *db, int64_t first_run) {
    Flags flags = {0};
    const ReplayOptions options = {first_run, INT32_MAX, .seed = -1, .choose_flags = restore_flags,
                                   .context = &flags};
    Replayed result;
    Error error;
    REQUIRE_OK("replay", replay_run(db, &options, &result, &error), error);
    REQUIRE(!result.differing_passes && !result.reworded, "replay",
            NUMBER " decisions are reworded, and these differ: %s", result.reworded,
            json_canonical(&world.arena, result.differences));
    json_decref(result.differences);
    flags_free(&flags);
    tally("Checks", "passes replayed", result.passes);
}

void audit_chain(Db *db) {
    int64_t ends[STREAM_COUNT];
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        ends[i] = INT64_MAX;
    Error error;
    REQUIRE_OK("verify", verify_before_pruning(db, ends, &error), error);
    tally("Checks", "verify, of the chain alone", 1);
}

void audit_last_pass(Db *db, int64_t run_id) {
    Error error;
    Db *copy = db_open_copy(db, &error);
    REQUIRE_OK("the simulation", copy, error);
    verify(copy);
    if (run_id)
        replay(copy, run_id);
    db_close(copy);
}

void audit_whole_record(Db *db) {
    verify(db);
    replay(db, coverage_read(db).first_run);
}
