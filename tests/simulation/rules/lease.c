/* The rules for the Lease. */
#include "base/clock.h"
#include "checks.h"

bool rules_lease_has_expired(const json_t *lease, int64_t seconds) {
    int64_t renewed_at = 0;
    clock_parse_time(text_or(json_text_at(lease, "spec", "renewTime"), ""), &renewed_at);
    return seconds > renewed_at + json_integer_at(lease, "spec", "leaseDurationSeconds");
}

void lease_check_landed(const ApiRequest *request, const json_t *before) {
    REQUIRE(!before || world.leader == request->sender || request->is_late ||
                rules_lease_has_expired(before, clock_now()),
            "one-writer", "%s took a Lease that was held", request->sender->name);
    REQUIRE(SECOND * json_integer_at(request->body, "spec", "leaseDurationSeconds") >
                world.interval,
            "lease", "the Lease ends before the next pass");
    world.lease_changes += world.leader != request->sender;
    world.leader = request->sender;
}
