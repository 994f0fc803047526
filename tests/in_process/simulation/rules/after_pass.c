/* What must hold of a pass as a whole, and of the record that it leaves. */
#include "checks.h"

/* What the program tolerates, and half a minute for a reply to come. */
enum {
    MAX_SKEW_SECONDS = 330
};

static const char TIME_HAS_GONE_BACK[] =
    "WITH passes AS (SELECT run_id, started_at FROM run_log JOIN pass_log USING (run_id)) "
    "SELECT (SELECT started_at FROM passes ORDER BY run_id DESC) < max(started_at) FROM passes";

static const char HAS_DECIDED_INCREASE[] =
    "SELECT 1 FROM decision_log WHERE run_id = :run_id AND delta > 0"
    "   AND node_group LIKE '%/' || :name"
    "   AND decision_id NOT IN (SELECT decision_id FROM outcome_log WHERE reason = 'paused')";

static const char HAS_OTHER_COST[] =
    "SELECT 1 FROM decisions WHERE run_id = :run_id AND node_group LIKE '%/' || :name AND delta"
    "   AND hourly_cost IS NOT delta * :price";

static const char EXPECTS_UNORDERED_NODE[] =
    "SELECT 1 FROM group_health WHERE upcoming AND upcoming + ready + unready > target_size";

static const char HAS_COOLDOWN_WITHOUT_LIVE_DECISION[] =
    "SELECT 1 FROM running_timers WHERE kind = 'cooldown' AND NOT EXISTS ("
    "    SELECT 1 FROM decision_log JOIN run_log USING (run_id)"
    "    WHERE mode = 'live' AND started_at <= started_unix"
    "      AND (delta > 0) = (cause = '--scale-down-delay-after-add'))";

static const char BACKS_OFF_AT_FIRST_FAILURE[] =
    "SELECT 1 FROM backoffs JOIN decision_log USING (decision_id, node_group)"
    " WHERE run_id = :run_id AND node_group LIKE '%/' || :name"
    "   AND backoffs.reason = 'write-failed' AND NOT EXISTS ("
    "    SELECT 1 FROM decisions"
    "    WHERE node_group = backoffs.node_group AND outcome = 'failed' AND run_id < :run_id)";

static void require_no_backoff_for_one_error(int64_t run_id) {
    FOR_EACH_GROUP (group) {
        const FailedRequests *failed_requests =
            &program->pass.failed_requests[group - world.groups.items];
        REQUIRE(failed_requests->webhook_errors != 1 || failed_requests->others ||
                    !db_integer(program->db, BACKS_OFF_AT_FIRST_FAILURE,
                                BIND_INTEGER(":run_id", run_id), BIND_TEXT(":name", group->name)),
                "passing-error", "one HTTP 500 from a webhook backs %s off", group->name);
    }
}

static void require_every_group_tried(int64_t run_id) {
    FOR_EACH_GROUP (group)
        REQUIRE(program->pass.asked_group[group - world.groups.items] ||
                    !object_at(group->object, program->pass.started_version) ||
                    !db_integer(program->db, HAS_DECIDED_INCREASE, BIND_INTEGER(":run_id", run_id),
                                BIND_TEXT(":name", group->name)),
                "other-groups", "the increase of %s was never tried", group->name);
}

static void require_costs(int64_t run_id) {
    FOR_EACH_GROUP (group)
        REQUIRE(!db_integer(program->db, HAS_OTHER_COST, BIND_INTEGER(":run_id", run_id),
                            BIND_TEXT(":name", group->name), BIND_INTEGER(":price", group->price)),
                "prices", "a decision about %s is not costed at its price", group->name);
}

static void require_no_effect_of_dry_plans(void) {
    REQUIRE(!db_integer(program->db, EXPECTS_UNORDERED_NODE), "dry-plans",
            "a node is counted as upcoming, though no target holds a place for it");
    REQUIRE(!db_integer(program->db, HAS_COOLDOWN_WITHOUT_LIVE_DECISION), "dry-plans",
            "a cooldown runs that no live decision started");
}

void after_pass_check(int64_t run_id, Ending ending) {
    const PassState *pass = &program->pass;
    REQUIRE(!db_integer(program->db, TIME_HAS_GONE_BACK), "time",
            "the time of the record has run backwards");
    REQUIRE(ending != ENDING_SHUT_OUT || pass->lease_changes != world.lease_changes, "lease",
            "%s is shut out by its own Lease", program->name);
    if (!run_id)
        return;
    REQUIRE(pass->is_dry ||
                llabs(pass->started_clock - pass->started_at / SECOND) <= MAX_SKEW_SECONDS,
            "time", "a live pass plans by a clock that is far from the server's");
    if (pass->is_dry || program->was_dry)
        require_no_effect_of_dry_plans();
    program->was_dry = pass->is_dry;
    if (!pass->is_dry)
        upcoming_check();
    require_no_backoff_for_one_error(run_id);
    if (!pass->is_dry && feature_is_on(FEATURE_PRICES))
        require_costs(run_id);
    if (!pass->is_dry && (ending == ENDING_OK || ending == ENDING_FAILED))
        require_every_group_tried(run_id);
}
