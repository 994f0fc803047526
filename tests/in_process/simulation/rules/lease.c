/* The rules for the Lease. */
#include "checks.h"

/* By the time of its last write, since renewTime is only as good as its holder's clock. */
static bool has_expired(const Revision *lease) {
    return world.now > lease->written_at +
                           SECOND * json_integer_at(lease->json, "spec", "leaseDurationSeconds");
}

bool rules_lease_has_expired(const Object *lease) {
    return has_expired(lease->latest);
}

void lease_check_landed(const ApiRequest *request, const json_t *before) {
    REQUIRE(!before || world.leader == request->sender || request->is_late ||
                has_expired(request->object->latest->earlier),
            "one-writer", "%s took a Lease that was held", request->sender->name);
    REQUIRE(SECOND * json_integer_at(request->body, "spec", "leaseDurationSeconds") >
                world.interval,
            "lease", "the Lease ends before the next pass");
    world.lease_changes += world.leader != request->sender;
    world.leader = request->sender;
}
