/* A database's hold on Cluster Autoscaler's Lease, so that one writer acts on a cluster.
 *
 * The holder is the database and not the process, so the Lease carries over from one pass to the
 * next. A copy of the file has the same identity. To tell them apart, whoever takes the Lease
 * writes a new random claim on it, which only the file that made it knows. A file that has replaced
 * the holder, at its very place, may go on at once: the two cannot both be there. */
#pragma once

#include "base/thread.h"
#include "pass/lease_claim.h"
#include "pass/lease_expiry.h"
#include "store/store.h"

typedef struct {
    bool is_on;
    const char *lock, *name;
    int64_t seconds; /* negative if it is not given */
    int64_t renew_deadline_seconds, retry_seconds;
} LeaseOptions;

/* Set the members of the first part, and in the claim which Lease it is. */
typedef struct {
    const LeaseOptions *options;
    KubeClient *client;
    LeaseClaim claim;
    int64_t interval_seconds; /* at which passes are said to come */
    bool is_kept_alive;       /* by a process that stays, so it need not outlast that interval */

    bool is_held;
    bool is_lost; /* it is neither held nor done without, so nothing may be written */
    int64_t renewed_at;
    bool is_wary;         /* each write waits for a look at the Lease */
    LeaseExpiry sighting; /* of another's hold on it */
    Thread renewer;
    Error loss; /* why it is not held */
} LeaderElection;

bool election_check_options(const LeaseOptions *options, Error *error);

/* From this call on, the client writes only while the Lease is held. The election must not move. */
void election_guard_writes(LeaderElection *election);

/* Takes the Lease, or makes sure that it is still held. Another holder is ERROR_BUSY. If
 * that one seems to have gone, this may wait half a minute to see. */
bool election_take(LeaderElection *election, Store *store, Error *error);

/* Stops renewing. The first leaves the Lease to run out, or to the next pass. */
void election_close(LeaderElection *election);
void election_release(LeaderElection *election);

/* Whether election_take would find another holder. It writes nothing. */
bool election_is_shut_out(LeaderElection *election, Store *store, Error *error);

/* Whether a fetched Lease is this file's to take, although it is held. */
bool election_recognizes(Store *store, const json_t *lease);

/* The seconds between the last live runs, up to an hour; 0 if there were not two. */
int64_t election_interval_seen(Db *db);
