/* One pass: observe, derive, plan, record, act, and record the outcomes.
 *
 * All that a pass sees, concludes and decides is one commit, made before anything is changed. So a
 * reader sees whole passes only, and a pass that fails before that commit leaves only its run. */
#pragma once

#include "model/policy.h"
#include "pass/leader_election.h"
#include "provider/provider.h"
#include "store/store.h"
#include "telemetry/telemetry.h"

typedef struct {
    Texts snapshots; /* read in place of a cluster, if there are any */
    const char *kubeconfig, *context;
    HttpLimits limits;
    int64_t relist_seconds, interval_seconds;
    LeaseOptions lease;
    ProviderOptions provider;
    const char *namespace;
    const char *prices, *catalogue; /* files, or NULL */
    bool is_dry;
    bool is_in_loop;        /* so another pass follows soon, in this process */
    int64_t now;            /* 0 for the real time */
    int64_t seed;           /* negative to draw one */
    int64_t retain_seconds; /* negative if it is not given */
    Policy policy;
    TelemetryOptions telemetry;
} PassOptions;

/* Where a pass reads and acts. */
typedef struct {
    const PassOptions *options;
    Arena arena;
    Provider *provider;
    json_t *prices; /* NULL without a file */
    Arena catalogue_arena;
    ClusterAccess access;
    KubeClient *client; /* NULL for snapshots */
    LeaderElection election;
    WatchSet watches; /* holds watches only in a loop */
} Source;

/* Checks all that can be checked without the database or a server. Close it even if this fails. */
bool source_open(Source *source, const PassOptions *options, Error *error);
void source_close(Source *source);

/* Reads the prices and the catalogue again. */
bool source_load_files(Source *source, Error *error);

/* `config` is the flags to store. `run_id` is set once the pass is committed, even if it then
 * fails to act; otherwise it is 0. */
bool pass_run(Store *store, Source *source, const char *config, int64_t *run_id, Error *error);
