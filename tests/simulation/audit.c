#include "audit.h"

#include "store/verify.h"
#include "world.h"

static void verify(Db *db) {
    Error error;
    db_begin_read(db);
    REQUIRE_OK("verify", verify_file(db, NULL, &(Verification){0}, &error), error);
    db_rollback(db);
    tally("Checks", "verify", 1);
}

static bool choose_same_flags(void *same, const char *stored, ReplayFlags *flags, Error *error) {
    *flags = *(ReplayFlags *)same;
    return true;
}

static void replay(Db *db, int64_t first_run, ReplayFlags flags) {
    const ReplayOptions options = {first_run, INT32_MAX, .seed = -1,
                                   .choose_flags = choose_same_flags, .context = &flags};
    Replayed result;
    Error error;
    REQUIRE_OK("replay", replay_run(db, &options, &result, &error), error);
    REQUIRE(!result.differing_passes && !result.reworded, "replay",
            NUMBER " decisions are reworded, and these differ: %s", result.reworded,
            json_canonical(&world.arena, result.differences));
    json_decref(result.differences);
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

void audit_last_pass(Db *db, int64_t run_id, ReplayFlags flags) {
    Error error;
    Db *copy = db_open_copy(db, &error);
    REQUIRE_OK("the simulation", copy, error);
    verify(copy);
    if (run_id)
        replay(copy, run_id, flags);
    db_close(copy);
}

void audit_whole_record(Db *db, ReplayFlags flags) {
    verify(db);
    replay(db, 1, flags);
}
