/* When someone else's Lease has expired. The times in it are by its holder's clock, so they are not
 * trusted: as in client-go, it has expired once it was observed unchanged for its duration. Each
 * pass from cron is a new process, so the first observation is kept in the file. */
#pragma once

#include "kube/lease.h"
#include "store/db.h"

typedef struct {
    int64_t digest;               /* of the Lease's version; 0 until it is first read */
    int64_t seen_at, server_date; /* when that version was first read; the second may be 0 */
    int64_t seconds_left;         /* at the last read; negative once it has expired */
} LeaseExpiry;

/* Notes a Lease that the client has just fetched. Returns whether it is a new version. */
bool lease_expiry_note(LeaseExpiry *sighting, Db *db, const json_t *lease,
                       const KubeClient *client);

void lease_expiry_save(const LeaseExpiry *sighting, Db *db);
void lease_expiry_clear(LeaseExpiry *sighting, Db *db);
