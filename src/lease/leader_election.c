#include "lease/leader_election.h"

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
    DEFAULT_SECONDS = 15, /* upstream's */
    RELEASE_TIMEOUT_SECONDS = 2,
    LONGEST_WATCH_SECONDS = 30,
    CRON_MINUTE = 60,
    LONGEST_INTERVAL_SECONDS = 3600
};

static const Clock *clock_of(const LeaderElection *election) {
    return kube_clock(election->client);
}

bool election_check_options(const LeaseOptions *options, Error *error) {
    if (!text_equal(options->lock, "leases"))
        return error_input(error, "--leader-elect-resource-lock: only \"leases\" is supported");
    if (!*options->name)
        return error_input(error, "--leader-elect-resource-name: the value is empty");
    return (options->seconds && options->retry_seconds) ||
           error_input(error, "--leader-elect-%s should be a second or more",
                       options->seconds ? "retry-period" : "lease-duration");
}

/* If the server does not answer, the Lease counts as held until the renew deadline: nobody else can
 * take it before it expires. */
static void confirm(LeaderElection *election) {
    const LeaseClaim *claim = &election->claim;
    int64_t asked_at = clock_now(clock_of(election));
    int64_t fresh_seconds = MIN(election->options->retry_seconds + 1, claim->seconds / 3);
    if (lease_claim_renew(claim, election->client, fresh_seconds, &election->loss)) {
        election->renewed_at = asked_at - fresh_seconds + 1;
        return;
    }
    int64_t deadline = MIN(election->options->renew_deadline_seconds, claim->seconds * 2 / 3);
    int64_t age = clock_now(clock_of(election)) -
                  election->renewed_at; /* unknown if the clock has gone back */
    election->is_held = election->loss.kind != ERROR_BUSY && age >= -1 && age < deadline;
    election->is_lost = !election->is_held;
}

static bool permits_write(void *context, Error *error) {
    LeaderElection *election = context;
    if (election->is_held && election->checks_each_write)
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

/* Where the database is. The folder's device and inode tell apart hosts that share a name. One that
 * cannot be found out is random, and so matches no other. */
static const char *location_of(Arena *arena, const Store *store, const Random *random) {
    char host[HOST_NAME_MAX + 1] = "", path[PATH_MAX];
    struct stat folder;
    if (gethostname(host, HOST_NAME_MAX) != 0 || !realpath(store->path, path) ||
        stat(arena_copy_part(arena, path, (size_t)(strrchr(path, '/') - path) + 1), &folder) != 0)
        return random_uuid(random, arena);
    json_t *text = json_text(arena_format(arena, "%s:%s (folder %jx.%jx)", host, path,
                                          (uintmax_t)folder.st_dev, (uintmax_t)folder.st_ino));
    const char *location = arena_copy(arena, json_string_value(text));
    json_decref(text);
    return location;
}

bool election_recognizes(Store *store, const Random *random, const json_t *lease) {
    Arena scratch = {0};
    const char *holder = text_or(lease_holder(lease), "");
    bool is_ours = text_starts_with(holder, IDENTITY_PREFIX) &&
                   text_equal(lease_annotation(lease, LOCATION_ANNOTATION),
                              location_of(&scratch, store, random));
    for (Query *row = db_query(store->db, SQL_LEASE_HOLDER,
                               BIND_TEXT(":claim", lease_annotation(lease, CLAIM_ANNOTATION)));
         query_next(row);)
        is_ours |= text_equal(holder, row_text(row, "identity")) &&
                   (row_integer(row, "made_claim") || !lease_annotation(lease, CLAIM_ANNOTATION));
    arena_free(&scratch);
    return is_ours;
}

/* Sets `lease` to an owned object. Returns whether nobody else holds it. */
static bool check_available(LeaderElection *election, Store *store, json_t **lease, bool *is_new,
                            Error *error) {
    const LeaseClaim *claim = &election->claim;
    if (!lease_fetch(election->client, claim->namespace, claim->name, lease, error))
        return false;
    if (!lease_holder(*lease) ||
        election_recognizes(store, kube_platform(election->client)->random, *lease))
        return true;
    *is_new = lease_expiry_note(&election->sighting, store->db, *lease, election->client);
    int64_t seconds_left = election->sighting.seconds_left;
    return seconds_left < 0 ||
           lease_claim_held_by_other(claim, *lease, clock_now(clock_of(election)) + seconds_left,
                                     error);
}

bool election_is_shut_out(LeaderElection *election, Store *store, Error *error) {
    json_t *lease;
    bool is_available = check_available(election, store, &lease, &(bool){0}, error);
    json_decref(lease);
    return !is_available && error->kind == ERROR_BUSY;
}

/* Returns the Lease, owned, if nobody else holds it. One that looks expired and has little time
 * left is watched until it changes or runs out, so that cron loses no pass to a holder that has
 * gone. */
static json_t *fetch_if_available(LeaderElection *election, Store *store, Error *error) {
    const LeaseExpiry *sighting = &election->sighting;
    const int64_t end_ms =
        clock_steady_ms(clock_of(election)) + INT64_C(1000) * (LONGEST_WATCH_SECONDS + 1);
    for (bool is_first = true;; is_first = false) {
        json_t *lease;
        bool is_new = false;
        if (check_available(election, store, &lease, &is_new, error))
            return lease;
        if (!lease)
            return NULL;
        int64_t left_ms = 1000 * (sighting->seconds_left + 1);
        bool is_worth_watching = (is_first || !is_new) &&
                                 lease_looks_expired(lease, clock_now(clock_of(election))) &&
                                 clock_steady_ms(clock_of(election)) + left_ms <= end_ms;
        json_decref(lease);
        if (!is_worth_watching ||
            !stop_or_sleep_ms(clock_of(election),
                              MIN(left_ms, 1000 * election->options->retry_seconds))) {
            lease_expiry_save(sighting, store->db);
            return NULL;
        }
    }
}

int64_t election_interval_seen(Db *db) {
    return MIN(db_integer(db, SQL_INTERVAL_OF_LIVE_RUNS), LONGEST_INTERVAL_SECONDS);
}

/* Under cron, the Lease lasts 2.5 intervals, so that it survives one missed pass. */
static int64_t choose_seconds(const LeaderElection *election, Db *db) {
    int64_t given = election->options->seconds;
    if (election->is_kept_alive)
        return given > 0 ? given : DEFAULT_SECONDS;
    int64_t seen = election_interval_seen(db);
    int64_t declared = given > 0 && election->interval_seconds < CRON_MINUTE
                           ? 0
                           : MAX(election->interval_seconds, CRON_MINUTE);
    return MAX(given, MAX(seen, declared) * 5 / 2);
}

static bool write_claim(LeaderElection *election, Store *store, json_t *lease, Error *error) {
    const Random *random = kube_platform(election->client)->random;
    LeaseClaim *claim = &election->claim;
    Arena scratch = {0};
    claim->seconds = choose_seconds(election, store->db);
    const char *identity =
        arena_format(&scratch, IDENTITY_PREFIX "%s", random_uuid(random, &scratch));
    for (Query *row = db_query(store->db, SQL_NOTE_CLAIM, BIND_TEXT(":identity", identity),
                               BIND_TEXT(":claim", lease_annotation(lease, CLAIM_ANNOTATION)),
                               BIND_TEXT(":next_claim", random_uuid(random, &scratch)));
         query_next(row);) {
        snprintf(claim->identity, sizeof claim->identity, "%s", row_text(row, "identity"));
        snprintf(claim->claim, sizeof claim->claim, "%s", row_text(row, "next_claim"));
    }

    json_t *ours =
        json_pack("{s{s{ss ss}}}", "metadata", "annotations", CLAIM_ANNOTATION, claim->claim,
                  LOCATION_ANNOTATION, location_of(&scratch, store, random));
    json_object_update_recursive(lease, ours);
    json_decref(ours);
    arena_free(&scratch);
    election->renewed_at = clock_now(clock_of(election));
    lease_grant(lease, claim->identity, election->renewed_at, claim->seconds);
    if (!db_check(store->db, error) || !lease_store(election->client, lease, error))
        return false;
    lease_expiry_clear(&election->sighting, store->db);
    return true;
}

/* Has its own connection, so that no pass can delay it. It changes nothing in the election: what
 * counts is the check of the Lease that the pass makes before each write. */
static void keep_alive(void *context) {
    const LeaderElection *election = context;
    const LeaseOptions *options = election->options;
    const int64_t period_ms =
        MIN(1000 * options->retry_seconds, 1000 * election->claim.seconds / 3);
    Error error = {0};
    KubeClient *client = kube_open_apart(election->client,
                                         (HttpLimits){MAX(1, election->claim.seconds / 3)}, &error);
    for (bool was_renewed = true; client && stop_or_sleep_ms(clock_of(election), period_ms);) {
        bool is_renewed = lease_claim_renew(&election->claim, client, 0, &error);
        if (!is_renewed && error.kind == ERROR_BUSY)
            break;
        if (!is_renewed && was_renewed && !stop_is_due())
            log_warning("%s", error.message);
        was_renewed = is_renewed;
    }
    kube_close(client);
}

/* Returns whether it is now held. */
static bool acquire(LeaderElection *election, Store *store) {
    Error *error = &election->loss;
    thread_stop(&election->renewer);
    for (int attempts = 1;; attempts++) {
        json_t *lease = fetch_if_available(election, store, error);
        if (!lease)
            return false;
        election->is_held = write_claim(election, store, lease, error);
        json_decref(lease);
        if (election->is_held && election->is_kept_alive)
            election->is_held = thread_start(&election->renewer, keep_alive, election, error);
        if (election->is_held || !lease_claim_should_retry(election->client, attempts))
            return election->is_held;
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
    KubeClient *client =
        kube_open_apart(election->client, (HttpLimits){RELEASE_TIMEOUT_SECONDS}, &error);
    if ((!client || !lease_claim_release(&election->claim, client, &error)) &&
        error.kind != ERROR_BUSY)
        log_warning("the Lease is left to run out: %s", error.message);
    kube_close(client);
    election->is_held = false;
    election->is_lost = true;
}
