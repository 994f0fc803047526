#include "pass/tenure.h"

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

bool tenure_check_options(const LeaseOptions *options, Error *error) {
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
static void confirm(Tenure *tenure) {
    const LeaseClaim *claim = &tenure->claim;
    int64_t asked_at = clock_now();
    int64_t fresh_seconds = MIN(tenure->options->retry_seconds + 1, claim->seconds / 3);
    if (claim_renew(claim, tenure->client, fresh_seconds, &tenure->loss)) {
        tenure->renewed_at = asked_at - fresh_seconds + 1;
        return;
    }
    int64_t deadline = MIN(tenure->options->renew_deadline_seconds, claim->seconds * 2 / 3);
    int64_t age = clock_now() - tenure->renewed_at; /* unknown if the clock has gone back */
    tenure->is_held = tenure->loss.kind != ERROR_BUSY && age >= -1 && age < deadline;
    tenure->is_lost = !tenure->is_held;
}

static bool permits_write(void *context, Error *error) {
    Tenure *tenure = context;
    if (tenure->is_held && tenure->is_wary)
        confirm(tenure);
    if (tenure->is_lost)
        *error = tenure->loss;
    return !tenure->is_lost;
}

void tenure_guard_writes(Tenure *tenure) {
    tenure->is_lost = tenure->options->is_on;
    error_set(&tenure->loss, ERROR_FAILED, "the Lease has not been taken");
    kube_set_gate(tenure->client, (WriteGate){permits_write, tenure});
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

bool tenure_recognizes(Store *store, const json_t *lease) {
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
static bool look(Tenure *tenure, Store *store, json_t **lease, bool *is_new, Error *error) {
    const LeaseClaim *claim = &tenure->claim;
    if (!lease_fetch(tenure->client, claim->namespace, claim->name, lease, error))
        return false;
    if (!lease_holder(*lease) || tenure_recognizes(store, *lease))
        return true;
    *is_new = sighting_note(&tenure->sighting, store->db, *lease, tenure->client);
    int64_t seconds_left = tenure->sighting.seconds_left;
    return seconds_left < 0 || claim_name_holder(claim, *lease, seconds_left, error);
}

bool tenure_is_shut_out(Tenure *tenure, Store *store, Error *error) {
    json_t *lease;
    bool is_open = look(tenure, store, &lease, &(bool){0}, error);
    json_decref(lease);
    return !is_open && error->kind == ERROR_BUSY;
}

/* Returns the Lease, owned, if nobody else holds it. One that looks expired and has little time
 * left is watched until it changes or runs out, so that cron loses no pass to a holder that has
 * gone. */
static json_t *fetch_if_open(Tenure *tenure, Store *store, Error *error) {
    const Sighting *sighting = &tenure->sighting;
    const int64_t end_ms = clock_steady_ms() + INT64_C(1000) * (LONGEST_WATCH_SECONDS + 1);
    for (bool is_first = true;; is_first = false) {
        json_t *lease;
        bool is_new = false;
        if (look(tenure, store, &lease, &is_new, error))
            return lease;
        if (!lease)
            return NULL;
        int64_t left_ms = 1000 * (sighting->seconds_left + 1);
        bool is_worth_watching = (is_first || !is_new) && lease_looks_expired(lease, clock_now()) &&
                                 clock_steady_ms() + left_ms <= end_ms;
        json_decref(lease);
        if (!is_worth_watching ||
            !stop_or_sleep_ms(MIN(left_ms, 1000 * tenure->options->retry_seconds))) {
            sighting_save(sighting, store->db);
            return NULL;
        }
    }
}

int64_t tenure_interval_seen(Db *db) {
    return MIN(db_integer(db, SQL_INTERVAL_OF_LIVE_RUNS), LONGEST_INTERVAL_SECONDS);
}

/* Under cron, the Lease outlasts a pass that is missed and half the wait for the next. */
static int64_t choose_seconds(const Tenure *tenure, Db *db) {
    int64_t given = tenure->options->seconds;
    if (tenure->is_kept_alive)
        return given > 0 ? given : USUAL_SECONDS;
    int64_t seen = tenure_interval_seen(db);
    int64_t said = given > 0 && tenure->interval_seconds < CRON_MINUTE
                       ? 0
                       : MAX(tenure->interval_seconds, CRON_MINUTE);
    return MAX(given, MAX(seen, said) * 5 / 2);
}

static bool stake_claim(Tenure *tenure, Store *store, json_t *lease, Error *error) {
    LeaseClaim *claim = &tenure->claim;
    Arena scratch = {0};
    claim->seconds = choose_seconds(tenure, store->db);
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
    tenure->renewed_at = clock_now();
    lease_grant(lease, claim->identity, claim->seconds);
    if (!db_check(store->db, error) || !lease_store(tenure->client, lease, error))
        return false;
    db_run(store->db, SQL_END_LEASE_EXCUSE);
    sighting_clear(&tenure->sighting, store->db);
    return true;
}

/* An upgrade must not stop an autoscaler whose role is as old as its database. */
static bool is_excused(Tenure *tenure, Store *store, const Error *error) {
    bool predates_lease = false;
    for (Query *row = db_query(store->db, SQL_LEASE_HOLDER, BIND_TEXT(":claim", NULL));
         query_next(row);)
        predates_lease = row_integer(row, "predates_lease");
    if (!predates_lease || kube_last_status(tenure->client) != HTTP_FORBIDDEN)
        return false;
    log_warning("acting without the Lease, as this database always has: %s", error->message);
    return true;
}

/* Has a connection of its own, so that no pass can make it late. It changes nothing in the tenure:
 * the pass's own look at the Lease, before each write, is what counts. */
static void keep_alive(void *context) {
    const Tenure *tenure = context;
    const LeaseOptions *options = tenure->options;
    const int64_t period_ms = MIN(1000 * options->retry_seconds, 1000 * tenure->claim.seconds / 3);
    Error error = {0};
    KubeClient *client =
        kube_open_apart(tenure->client, (HttpLimits){MAX(1, tenure->claim.seconds / 3)}, &error);
    for (bool was_renewed = true; client && stop_or_sleep_ms(period_ms);) {
        bool is_renewed = claim_renew(&tenure->claim, client, 0, &error);
        if (!is_renewed && error.kind == ERROR_BUSY)
            break;
        if (!is_renewed && was_renewed && !stop_is_due())
            log_warning("%s", error.message);
        was_renewed = is_renewed;
    }
    kube_close(client);
}

/* Returns whether the pass may write. */
static bool acquire(Tenure *tenure, Store *store) {
    Error *error = &tenure->loss;
    thread_stop(&tenure->renewer);
    for (int attempts = 1;; attempts++) {
        json_t *lease = fetch_if_open(tenure, store, error);
        if (!lease)
            return is_excused(tenure, store, error);
        tenure->is_held = stake_claim(tenure, store, lease, error);
        json_decref(lease);
        if (tenure->is_held && tenure->is_kept_alive)
            tenure->is_held = thread_start(&tenure->renewer, keep_alive, tenure, error);
        if (tenure->is_held || !claim_is_worth_another_look(tenure->client, attempts))
            return tenure->is_held || is_excused(tenure, store, error);
    }
}

bool tenure_take(Tenure *tenure, Store *store, Error *error) {
    if (tenure->is_held)
        confirm(tenure);
    else
        tenure->is_lost = tenure->options->is_on && !acquire(tenure, store);
    return permits_write(tenure, error);
}

void tenure_close(Tenure *tenure) {
    thread_stop(&tenure->renewer);
}

void tenure_release(Tenure *tenure) {
    tenure_close(tenure);
    if (!tenure->is_held)
        return;
    Error error;
    KubeClient *client = kube_open_apart(tenure->client, (HttpLimits){FAREWELL_SECONDS}, &error);
    if ((!client || !claim_release(&tenure->claim, client, &error)) && error.kind != ERROR_BUSY)
        log_warning("the Lease is left to run out: %s", error.message);
    kube_close(client);
    tenure->is_held = false;
    tenure->is_lost = true;
}
