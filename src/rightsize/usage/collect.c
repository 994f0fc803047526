#include "rightsize/usage/collect.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "rightsize/declared.h"
#include "rightsize/usage/archive.h"
#include "rightsize/usage/harvest.h"
#include "rightsize/usage/queries.h"

enum {
    MOST_STEPS = 512, /* in one query */
    SUCCESSES_BEFORE_GROWING = 8,
    COMFORTABLE_REPLY_BYTES = 32 << 20,
    LONGEST_AGE_DAYS = 3660,
};

bool collection_open(Collection *collection, const CollectOptions *options, Error *error) {
    *collection = (Collection){options};
    if (text_is_empty(options->server.url))
        return error_input(error, "collect needs --prometheus-url URL");
    if (options->max_age_seconds < options->ignored_seconds + STEP_SECONDS)
        return error_input(error,
                           "--max-data-age should exceed --ignore-latest by a minute or more");
    if (options->max_age_seconds > (int64_t)LONGEST_AGE_DAYS * 24 * 3600)
        return error_input(error, "--max-data-age may be at most %d days", LONGEST_AGE_DAYS);
    if (options->throttle_threshold > 1)
        return error_input(error, "--cpu-throttle-threshold should be a share from 0 to 1");
    return queries_parse_matchers(&collection->arena, options->matchers, &collection->matchers,
                                  error) &&
           prometheus_open(&collection->prometheus, &options->server, error);
}

void collection_close(Collection *collection) {
    prometheus_close(&collection->prometheus);
    arena_free(&collection->arena);
}

/* How much to ask for at once: less when the server balks, and more again once it does not. */
typedef struct {
    int64_t steps;
    int successes;
} Pace;

static void slow_down(Pace *pace, Period tried) {
    *pace = (Pace){MAX(1, (tried.end - tried.start) / STEP_SECONDS / 2)};
}

static void keep_pace(Pace *pace, Period done, size_t reply_bytes) {
    if (reply_bytes > COMFORTABLE_REPLY_BYTES)
        slow_down(pace, done);
    else if (++pace->successes >= SUCCESSES_BEFORE_GROWING &&
             reply_bytes < COMFORTABLE_REPLY_BYTES / 2)
        *pace = (Pace){MIN(MOST_STEPS, 2 * pace->steps)};
}

static Period next_period(Period gap, const Pace *pace) {
    int64_t start = MAX(gap.end - pace->steps * STEP_SECONDS, week_of(gap.end - 1));
    return (Period){MAX(gap.start, start), gap.end};
}

static bool collect_period(Collection *collection, const Harvester *harvester,
                           const Archive *archive, Period period, Pace *pace, Error *error) {
    Prometheus *prometheus = &collection->prometheus;
    bool can_split = period.end - period.start > STEP_SECONDS;
    prometheus->is_patient = !can_split;
    prometheus->largest_reply = 0;
    Harvest harvest = {period};
    bool ok = true;
    if (harvest_gather(harvester, &harvest, error)) {
        ok = archive_store(archive, &harvest, error);
        collection->seconds += ok ? period.end - period.start : 0;
        collection->samples += ok ? harvest.samples : 0;
        keep_pace(pace, period, prometheus->largest_reply);
    } else if (can_split && prometheus->was_too_much) {
        collection->splits++;
        slow_down(pace, period);
    } else {
        ok = error_wrap(error, "could not query Prometheus for %s to %s",
                        clock_format_time(&harvest.arena, period.start),
                        clock_format_time(&harvest.arena, period.end));
    }
    arena_free(&harvest.arena);
    return ok;
}

/* The newest first: it matters most, and an old range that always fails then holds up nothing. */
static bool fill_gaps(Collection *collection, const Harvester *harvester, const Archive *archive,
                      Period wanted, Error *error) {
    int64_t missing = archive_missing_seconds(archive, wanted);
    Pace pace = {MOST_STEPS};
    for (Period gap = archive_newest_gap(archive, wanted); gap.start < gap.end;
         gap = archive_newest_gap(archive, wanted)) {
        log_progress("Collecting: %" PRId64 "%%, %" PRId64 " samples so far",
                     100 * collection->seconds / MAX(missing, 1), collection->samples);
        if (!collect_period(collection, harvester, archive, next_period(gap, &pace), &pace, error))
            return false;
    }
    return db_check(archive->db, error);
}

static bool publish(Db *db, int64_t max_level, bool is_complete, Error *error) {
    if (!archive_publish(db, max_level, is_complete, error))
        return false;
    db_begin_write(db);
    declared_refresh(db);
    return db_commit(db, error);
}

bool collection_run(Collection *collection, Db *db, const Keying *keying, int64_t max_level,
                    Error *error) {
    const CollectOptions *options = collection->options;
    int64_t now = clock_now(), newest = now - options->ignored_seconds;
    int64_t oldest = now - options->max_age_seconds + STEP_SECONDS - 1;
    const Period wanted = {oldest - oldest % STEP_SECONDS,
                           newest - newest % STEP_SECONDS + STEP_SECONDS};
    const Archive archive = {db, keying->text, text_or(options->source, "")};
    if (!archive_age_out(&archive, (Period){wanted.start, now}, error))
        return false;

    Owners owners = {{&collection->arena}};
    owners_load(&owners, db);
    const Harvester harvester = {
        &collection->prometheus,    db, keying, &owners, collection->matchers,
        options->throttle_threshold};
    bool ok = fill_gaps(collection, &harvester, &archive, wanted, error);
    table_free(&owners.table);

    Error lesser;
    ok = publish(db, max_level, ok, ok ? error : &lesser) && ok;
    log_progress_end();
    return ok;
}
