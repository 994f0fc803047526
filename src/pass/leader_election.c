#include "pass/leader_election.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/stop.h"
#include "base/text.h"
#include "sql.h"

enum {
    USUAL_SECONDS = 15, /* upstream's */
    FAREWELL_SECONDS = 2,
    LONGEST_WATCH_SECONDS = 30,
    CRON_MINUTE = 60,
    LONGEST_INTERVAL_SECONDS = 3600
};

bool election_check_options(const LeaseOptions *options, Error *error) {
    if (!text_equal(options->lock, "leases"))
        return error_input(error, "--leader-elect-resource-lock: only \"leases\" is supported");
    if (!*options->name)
        return error_input(error, "--leader-elect-resource-name: the value is empty");
    return (options->seconds && options->retry_seconds) ||
           error_input(error, "--leader-elect-%s should be a second or more",
                       options->seconds ? "retry-period" : "lease-duration");
}

/* A server that does not answer takes nothing away until the deadline: nobody else can have the
 * Lease before it expires. */
static void confirm(LeaderElection *election) {
    const LeaseClaim *claim = &election->claim;
    int64_t asked_at = clock_now();
    int64_t fresh_seconds = MIN(election->options->retry_seconds + 1, claim->seconds / 3);
    if (lease_claim_renew(claim, election->client, fresh_seconds, &election->loss)) {
        election->renewed_at = asked_at - fresh_seconds + 1;
        return;
    }
    int64_t deadline = MIN(election->options->renew_deadline_seconds, claim->seconds * 2 / 3);
    int64_t age = clock_now() - election->renewed_at; /* unknown if the clock has gone back */
    election->is_held = election->loss.kind != ERROR_BUSY && age >= -1 && age < deadline;
    election->is_lost = !election->is_held;
}

static bool permits_write(void *context, Error *error) {
    LeaderElection *election = context;
    if (election->is_held && election->is_wary)
        confirm(election);
    if (election->is_lost)
        *error = election->loss;
    return !election->is_lost;
}

void election_guard_writes(LeaderElection *election) {
    election->is_lost = election->options->is_on;
    error_set(&election->loss, ERROR_FAILED, "the Lease has not been taken");
    kube_set_gate(election->client, (WriteGate){permits_write, election});
}

/* The folder's numbers are there for machines, and containers, that share a name. */
static const char *place_of(Arena *arena, const Store *store) {
    char host[HOST_NAME_MAX + 1] = "", path[PATH_MAX];
    struct stat folder;
    if (gethostname(host, HOST_NAME_MAX) != 0 || !realpath(store->path, path) ||
        stat(arena_copy_part(arena, path, (size_t)(strrchr(path, '/') - path) + 1), &folder) != 0)
        return random_uuid(arena);
    json_t *text = json_text(arena_format(arena, "%s:%s (folder %jx.%jx)", host, path,
                                          (uintmax_t)folder.st_dev, (uintmax_t)folder.st_ino));
    const char *place = arena_copy(arena, json_string_value(text));
    json_decref(text);
    return place;
}

bool election_recognizes(Store *store, const json_t *lease) {
    Arena scratch = {0};
    const char *holder = text_or(lease_holder(lease), "");
    bool is_ours = text_starts_with(holder, IDENTITY_PREFIX) &&
                   text_equal(lease_annotation(lease, PLACE_ANNOTATION), place_of(&scratch, store));
    for (Query *row = db_query(store->db, SQL_LEASE_HOLDER,
                               BIND_TEXT(":claim", lease_annotation(lease, CLAIM_ANNOTATION)));
         query_next(row);)
        is_ours |= text_equal(holder, row_text(row, "identity")) &&
                   (row_integer(row, "made_claim") || !lease_annotation(lease, CLAIM_ANNOTATION));
    arena_free(&scratch);
    return is_ours;
}

/* Sets `lease` to an owned object. Returns whether nobody else holds it. */
static bool look(LeaderElection *election, Store *store, json_t **lease, bool *is_new,
                 Error *error) {
    const LeaseClaim *claim = &election->claim;
    if (!lease_fetch(election->client, claim->namespace, claim->name, lease, error))
        return false;
    if (!lease_holder(*lease) || election_recognizes(store, *lease))
        return true;
    *is_new = lease_expiry_note(&election->sighting, store->db, *lease, election->client);
    int64_t seconds_left = election->sighting.seconds_left;
    return seconds_left < 0 || lease_claim_name_holder(claim, *lease, seconds_left, error);
}

bool election_is_shut_out(LeaderElection *election, Store *store, Error *error) {
    json_t *lease;
    bool is_open = look(election, store, &lease, &(bool){0}, error);
    json_decref(lease);
    return !is_open && error->kind == ERROR_BUSY;
}

/* Returns the Lease, owned, if nobody else holds it. One that looks expired and has little time
 * left is watched until it changes or runs out, so that cron loses no pass to a holder that has
 * gone. */
static json_t *fetch_if_open(LeaderElection *election, Store *store, Error *error) {
    const LeaseExpiry *sighting = &election->sighting;
    const int64_t end_ms = clock_steady_ms() + INT64_C(1000) * (LONGEST_WATCH_SECONDS + 1);
    for (bool is_first = true;; is_first = false) {
        json_t *lease;
        bool is_new = false;
        if (look(election, store, &lease, &is_new, error))
            return lease;
        if (!lease)
            return NULL;
        int64_t left_ms = 1000 * (sighting->seconds_left + 1);
        bool is_worth_watching = (is_first || !is_new) && lease_looks_expired(lease, clock_now()) &&
                                 clock_steady_ms() + left_ms <= end_ms;
        json_decref(lease);
        if (!is_worth_watching ||
            !stop_or_sleep_ms(MIN(left_ms, 1000 * election->options->retry_seconds))) {
            lease_expiry_save(sighting, store->db);
            return NULL;
        }
    }
}

int64_t election_interval_seen(Db *db) {
    return MIN(db_integer(db, SQL_INTERVAL_OF_LIVE_RUNS), LONGEST_INTERVAL_SECONDS);
}

/* Under cron, the Lease outlasts a pass that is missed and half the wait for the next. */
static int64_t choose_seconds(const LeaderElection *election, Db *db) {
    int64_t given = election->options->seconds;
    if (election->is_kept_alive)
        return given > 0 ? given : USUAL_SECONDS;
    int64_t seen = election_interval_seen(db);
    int64_t said = given > 0 && election->interval_seconds < CRON_MINUTE
                       ? 0
                       : MAX(election->interval_seconds, CRON_MINUTE);
    return MAX(given, MAX(seen, said) * 5 / 2);
}

static bool stake_claim(LeaderElection *election, Store *store, json_t *lease, Error *error) {
    LeaseClaim *claim = &election->claim;
    Arena scratch = {0};
    claim->seconds = choose_seconds(election, store->db);
    const char *identity = arena_format(&scratch, IDENTITY_PREFIX "%s", random_uuid(&scratch));
    for (Query *row = db_query(store->db, SQL_NOTE_CLAIM, BIND_TEXT(":identity", identity),
                               BIND_TEXT(":claim", lease_annotation(lease, CLAIM_ANNOTATION)),
                               BIND_TEXT(":next_claim", random_uuid(&scratch)));
         query_next(row);) {
        snprintf(claim->identity, sizeof claim->identity, "%s", row_text(row, "identity"));
        snprintf(claim->claim, sizeof claim->claim, "%s", row_text(row, "next_claim"));
    }

    json_t *ours = json_pack("{s{s{ss ss}}}", "metadata", "annotations", CLAIM_ANNOTATION,
                             claim->claim, PLACE_ANNOTATION, place_of(&scratch, store));
    json_object_update_recursive(lease, ours);
    json_decref(ours);
    arena_free(&scratch);
    election->renewed_at = clock_now();
    lease_grant(lease, claim->identity, claim->seconds);
    if (!db_check(store->db, error) || !lease_store(election->client, lease, error))
        return false;
    db_run(store->db, SQL_END_LEASE_EXCUSE);
    lease_expiry_clear(&election->sighting, store->db);
    return true;
}

/* An upgrade must not stop an autoscaler whose role is as old as its database. */
static bool is_excused(LeaderElection *election, Store *store, const Error *error) {
    bool predates_lease = false;
    for (Query *row = db_query(store->db, SQL_LEASE_HOLDER, BIND_TEXT(":claim", NULL));
         query_next(row);)
        predates_lease = row_integer(row, "predates_lease");
    if (!predates_lease || kube_last_status(election->client) != HTTP_FORBIDDEN)
        return false;
    log_warning("acting without the Lease, as this database always has: %s", error->message);
    return true;
}

/* Has a connection of its own, so that no pass can make it late. It changes nothing in the
 * election: the pass's own look at the Lease, before each write, is what counts. */
static void keep_alive(void *context) {
    const LeaderElection *election = context;
    const LeaseOptions *options = election->options;
    const int64_t period_ms =
        MIN(1000 * options->retry_seconds, 1000 * election->claim.seconds / 3);
    Error error = {0};
    KubeClient *client = kube_open_apart(election->client,
                                         (HttpLimits){MAX(1, election->claim.seconds / 3)}, &error);
    for (bool was_renewed = true; client && stop_or_sleep_ms(period_ms);) {
        bool is_renewed = lease_claim_renew(&election->claim, client, 0, &error);
        if (!is_renewed && error.kind == ERROR_BUSY)
            break;
        if (!is_renewed && was_renewed && !stop_is_due())
            log_warning("%s", error.message);
        was_renewed = is_renewed;
    }
    kube_close(client);
}

/* Returns whether the pass may write. */
static bool acquire(LeaderElection *election, Store *store) {
    Error *error = &election->loss;
    thread_stop(&election->renewer);
    for (int attempts = 1;; attempts++) {
        json_t *lease = fetch_if_open(election, store, error);
        if (!lease)
            return is_excused(election, store, error);
        election->is_held = stake_claim(election, store, lease, error);
        json_decref(lease);
        if (election->is_held && election->is_kept_alive)
            election->is_held = thread_start(&election->renewer, keep_alive, election, error);
        if (election->is_held || !lease_claim_is_worth_another_look(election->client, attempts))
            return election->is_held || is_excused(election, store, error);
    }
}

bool election_take(LeaderElection *election, Store *store, Error *error) {
    if (election->is_held)
        confirm(election);
    else
        election->is_lost = election->options->is_on && !acquire(election, store);
    return permits_write(election, error);
}

void election_close(LeaderElection *election) {
    thread_stop(&election->renewer);
}

void election_release(LeaderElection *election) {
    election_close(election);
    if (!election->is_held)
        return;
    Error error;
    KubeClient *client = kube_open_apart(election->client, (HttpLimits){FAREWELL_SECONDS}, &error);
    if ((!client || !lease_claim_release(&election->claim, client, &error)) &&
        error.kind != ERROR_BUSY)
        log_warning("the Lease is left to run out: %s", error.message);
    kube_close(client);
    election->is_held = false;
    election->is_lost = true;
}
