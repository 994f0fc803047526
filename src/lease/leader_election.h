/* A database's hold on Cluster Autoscaler's Lease, so that one writer acts on a cluster.
 *
 * The holder is the database and not the process, so the Lease carries over from one pass to the
 * next. A copy of the file has the same identity. To tell them apart, whoever takes the Lease
 * writes a new random claim on it, which only the file that made it knows. A file that has replaced
 * the holder's, at the same path on the same host, may take the Lease at once: the old one no
 * longer exists. */
#pragma once

#include "base/thread.h"
#include "lease/claim.h"
#include "lease/expiry.h"
#include "store/store.h"

typedef struct {
    bool is_on;
    const char *lock, *name;
    int64_t seconds; /* negative if it is not given */
    int64_t renew_deadline_seconds, retry_seconds;
} LeaseOptions;

/* Set the members of the first part, with the claim's namespace and name, and zero the rest. */
typedef struct {
    const LeaseOptions *options;
    KubeClient *client;
    LeaseClaim claim;
    int64_t interval_seconds; /* between passes, by --scan-interval */
    bool is_kept_alive;       /* by a process that stays, so it need not outlast that interval */

    bool is_held;
    bool is_lost; /* it is required and not held, so nothing may be written */
    int64_t renewed_at;
    bool checks_each_write; /* the Lease is checked before each write */
    LeaseExpiry sighting;   /* of a Lease that someone else holds */
    Thread renewer;
    Error loss; /* why it is not held */
} LeaderElection;

bool election_check_options(const LeaseOptions *options, Error *error);

/* From this call on, the client writes only while the Lease is held. The election must not move. */
void election_guard_writes(LeaderElection *election);

/* Takes the Lease, or makes sure that it is still held. Another holder is ERROR_BUSY. If
 * that one seems to have gone, this may wait half a minute to see. */
bool election_take(LeaderElection *election, Store *store, Error *error);

/* Both stop renewing. The first leaves the Lease to expire, or to the next pass. */
void election_close(LeaderElection *election);
void election_release(LeaderElection *election);

/* Whether election_take would find another holder. It writes nothing. */
bool election_is_shut_out(LeaderElection *election, Store *store, Error *error);

/* Whether a fetched Lease is this file's to take, although it is held. */
bool election_recognizes(Store *store, const Random *random, const json_t *lease);

/* The seconds between the last live runs, up to an hour; 0 if there were not two. */
int64_t election_interval_seen(Db *db);
