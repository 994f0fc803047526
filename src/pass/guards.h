/* What a pass checks before it trusts its clock, its source and what it has read. */
#pragma once

#include "pass/pass.h"
#include "store/runs.h"

/* Sets run->now, which is never earlier than any pass in the record. */
bool guard_clock(const Store *store, const PassOptions *options, const RunHistory *history,
                 Run *run, Error *error);

/* Fails if the clock is far from the API server's, and then dates the run by the earlier of them.
 */
bool guard_skew(int64_t skew, const RunHistory *history, Run *run, Error *error);

/* `cluster_uid` is NULL if it is not known. */
bool guard_source(const Store *store, const RunHistory *history, bool is_snapshot,
                  const char *cluster_uid, Error *error);

/* One cluster's pods must not grow another cluster's groups. A dry run only warns. */
bool guard_one_cluster(Db *db, const Run *run, Error *error);

/* Warns of a snapshot that seems to lack a kind, and of groups that are set up wrongly. */
void guard_warn(Db *db, const Provider *provider, bool is_snapshot);

/* Only the first run with its configuration does, so that cron mails it once. */
void guard_warn_of_ignored_flags(Db *db, const Run *run);
