#include "lease/expiry.h"

#include "base/clock.h"
#include "sql.h"

/* The lesser of what the two clocks say, so that a jump of one cannot shorten the wait. */
static int64_t seconds_since(const LeaseExpiry *first, const LeaseExpiry *now) {
    int64_t seconds = now->seen_at - first->seen_at;
    return first->server_date && now->server_date
               ? MIN(seconds, now->server_date - first->server_date)
               : seconds;
}

bool lease_expiry_note(LeaseExpiry *sighting, Db *db, const json_t *lease,
                       const KubeClient *client) {
    const LeaseExpiry now = {lease_digest(lease), clock_now(kube_clock(client)),
                             kube_last_response(client)->date};
    if (!sighting->digest)
        for (Query *row = db_query(db, SQL_READ_SIGHTING); query_next(row);)
            *sighting = (LeaseExpiry){row_integer(row, "digest"), row_integer(row, "seen_at"),
                                      row_integer(row, "server_date")};
    bool is_new = sighting->digest != now.digest;
    /* If a clock has gone back, the wait starts again and does not grow by that much. */
    if (is_new || seconds_since(sighting, &now) < 0)
        *sighting = now;
    sighting->seconds_left = lease_seconds(lease) - seconds_since(sighting, &now);
    return is_new;
}

void lease_expiry_save(const LeaseExpiry *sighting, Db *db) {
    db_run(db, SQL_SAVE_SIGHTING, BIND_INTEGER(":digest", sighting->digest),
           BIND_INTEGER(":seen_at", sighting->seen_at),
           BIND_INTEGER(":server_date", sighting->server_date));
}

void lease_expiry_clear(LeaseExpiry *sighting, Db *db) {
    *sighting = (LeaseExpiry){0};
    db_run(db, SQL_CLEAR_SIGHTING);
}
