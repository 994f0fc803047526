/* What must hold of a pass as a whole, and of the record that it leaves. */
#include "checks.h"

static const char TIME_HAS_GONE_BACK[] =
    "SELECT (SELECT started_at FROM run_log ORDER BY run_id DESC) < max(started_at) FROM run_log";

static const char HAS_DECIDED_INCREASE[] =
    "SELECT 1 FROM decision_log WHERE run_id = :run_id AND delta > 0"
    "   AND node_group LIKE '%/' || :name";

static const char EXPECTS_UNORDERED_NODE[] =
    "SELECT 1 FROM group_health WHERE upcoming AND upcoming + ready + unready > target_size";

static const char HAS_UNEARNED_COOLDOWN[] =
    "SELECT 1 FROM running_timers WHERE kind = 'cooldown' AND NOT EXISTS ("
    "    SELECT 1 FROM decision_log JOIN run_log USING (run_id)"
    "    WHERE mode = 'live' AND started_at <= started_unix"
    "      AND (delta > 0) = (cause = '--scale-down-delay-after-add'))";

static void require_every_group_tried(int64_t run_id) {
    FOR_EACH (const SimGroup, group, world.groups)
        REQUIRE(program->visit.asked_group[group - world.groups.items] ||
                    !db_integer(program->db, HAS_DECIDED_INCREASE, BIND_INTEGER(":run_id", run_id),
                                BIND_TEXT(":name", group->name)),
                "other-groups", "the increase of %s was never tried", group->name);
}

static void require_no_trace_of_dry_plans(void) {
    REQUIRE(!db_integer(program->db, EXPECTS_UNORDERED_NODE), "dry-plans",
            "a node is counted as upcoming, though no target holds a place for it");
    REQUIRE(!db_integer(program->db, HAS_UNEARNED_COOLDOWN), "dry-plans",
            "a cooldown runs that no live decision started");
}

void aftermath_check(int64_t run_id, Ending ending) {
    const Visit *visit = &program->visit;
    REQUIRE(!db_integer(program->db, TIME_HAS_GONE_BACK), "time",
            "the time of the record has run backwards");
    REQUIRE(ending != ENDING_SHUT_OUT || visit->lease_changes != world.lease_changes, "lease",
            "%s is shut out by its own Lease", program->name);
    if (!run_id)
        return;
    if (visit->is_dry || program->was_dry)
        require_no_trace_of_dry_plans();
    program->was_dry = visit->is_dry;
    if (!visit->is_dry && (ending == ENDING_OK || ending == ENDING_FAILED))
        require_every_group_tried(run_id);
}
