#include "rightsize/usage/collect.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "http/skew.h"
#include "rightsize/declared.h"
#include "rightsize/usage/archive.h"
#include "rightsize/usage/holes.h"
#include "rightsize/usage/period.h"
#include "rightsize/usage/queries.h"
#include "store/retention.h"

enum {
    SUCCESSES_BEFORE_GROWING = 8,
    COMFORTABLE_REPLY_BYTES = 32 << 20,
    LONGEST_AGE_DAYS = 3660,
};

static bool check_age(int64_t max_age_seconds, int64_t ignored_seconds, Error *error) {
    Arena scratch = {0};
    bool ok = max_age_seconds >= ignored_seconds + STEP_SECONDS ||
              error_input(error,
                          "--max-data-age, which is %s, should exceed --ignore-latest by a "
                          "minute or more",
                          clock_format_duration(&scratch, max_age_seconds));
    arena_free(&scratch);
    return ok;
}

bool collection_open(Collection *collection, const CollectOptions *options, Error *error) {
    *collection = (Collection){options};
    if (text_is_empty(options->server.url))
        return error_input(error, "collect needs --prometheus-url URL");
    if (options->max_age_seconds >= 0 &&
        !check_age(options->max_age_seconds, options->ignored_seconds, error))
        return false;
    if (options->max_age_seconds > (int64_t)LONGEST_AGE_DAYS * DAY_SECONDS)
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

/* One run of a collection. */
typedef struct {
    Collection *collection;
    UsageSource source;
    Archive archive;
    int64_t now;
    Period wanted;
    Pace pace;
    int64_t storeless_until; /* the end of the newest period that Thanos had no store for, or 0 */
} Filling;

static bool name_period(Period period, Error *error) {
    Arena scratch = {0};
    error_prepend(error, "could not query Prometheus for %s to %s",
                  clock_format_time(&scratch, period.start),
                  clock_format_time(&scratch, period.end));
    arena_free(&scratch);
    return false;
}

/* Cuts the usage's period off the end of `rest`, unless it is to be asked for in another way. */
static bool collect_period(Filling *filling, PeriodUsage usage, Period *rest, Error *error) {
    const Period period = usage.period;
    Collection *collection = filling->collection;
    Prometheus *prometheus = &collection->prometheus;
    bool can_split = period.end - period.start > STEP_SECONDS;
    prometheus->is_patient = !can_split;
    prometheus->largest_reply = 0;
    bool ok = true;
    if (period_usage_fetch(&filling->source, &usage, error)) {
        ok = archive_store(&filling->archive, &usage, error);
        if (ok && !usage.was_overtaken) {
            collection->seconds += usage.covered_seconds;
            collection->samples += usage.samples;
        }
        if (ok && (!usage.was_overtaken || usage.refilled_at))
            rest->end = period.start;
        keep_pace(&filling->pace, period, prometheus->largest_reply);
    } else if (prometheus->lacked_store) {
        filling->storeless_until = MAX(filling->storeless_until, period.end);
        rest->end = period.start;
    } else if (can_split && prometheus->was_too_much) {
        collection->splits++;
        slow_down(&filling->pace, period);
    } else {
        ok = name_period(period, error);
    }
    arena_free(&usage.arena);
    return ok;
}

/* The newest first: it matters most, and an old range that always fails then holds up nothing. */
static bool fill_gaps(Filling *filling, Period rest, Error *error) {
    const Archive *archive = &filling->archive;
    const int64_t missing = ranges_missing_seconds(archive, rest);
    for (Period gap = ranges_newest_gap(archive, rest); gap.start < gap.end;
         gap = ranges_newest_gap(archive, rest)) {
        log_progress("Collecting: %" PRId64 "%%, %" PRId64 " samples so far",
                     100 - 100 * ranges_missing_seconds(archive, rest) / MAX(missing, 1),
                     filling->collection->samples);
        if (!collect_period(filling, (PeriodUsage){next_period(gap, &filling->pace)}, &rest, error))
            return false;
    }
    return db_check(archive->db, error);
}

static bool fill_holes(Filling *filling, Holes holes, Error *error) {
    FOR_EACH (const Hole, hole, holes) {
        for (Period rest = hole->period; rest.start < rest.end;) {
            const PeriodUsage refill = {next_period(rest, &filling->pace), hole->resource,
                                        filling->now};
            if (!collect_period(filling, refill, &rest, error))
                return false;
        }
    }
    return true;
}

/* Every collection asks again for the empty times of the last day, and for any that Thanos said it
 * had no store for. Older ones, and those before the first sample, are asked for once a day. */
static bool fill(Filling *filling, Error *error) {
    const Archive *archive = &filling->archive;
    const Period wanted = filling->wanted, swept = ranges_recent_sweep(archive, filling->now);
    if (swept.end)
        return fill_gaps(filling, (Period){MAX(wanted.start, swept.end), wanted.end}, error) &&
               fill_gaps(filling, (Period){wanted.start, MIN(swept.start, wanted.end)}, error);
    if (!fill_gaps(filling, wanted, error))
        return false;
    const int64_t first_sample = ranges_span(archive).start;
    const Period sweep = {MAX(wanted.start, filling->storeless_until),
                          MAX(first_sample, wanted.end - DAY_SECONDS)};
    return !first_sample || sweep.start >= sweep.end ||
           ranges_note_sweep(archive, sweep, filling->now, error);
}

/* By a clock that is ahead, all usage would look old. A server that tells no time bears the clock
 * out by having samples of the present. */
static bool age_out(Filling *filling, Error *error) {
    const Prometheus *prometheus = &filling->collection->prometheus;
    Error skew;
    if (!skew_check(prometheus->skew, "Prometheus", &skew)) {
        log_warning("no old usage is dropped: %s", skew.message);
        return true;
    }
    if (!prometheus->has_told_time &&
        ranges_span(&filling->archive).end < filling->wanted.end - SKEW_TOLERATED_SECONDS)
        return true;
    bool leaves_gap;
    return archive_age_out(&filling->archive, (Period){filling->wanted.start, filling->now},
                           &leaves_gap, error) &&
           (!leaves_gap || fill(filling, error));
}

/* Times before the first sample may well be older than any store. The present cannot be. */
static bool has_store_for_present(const Filling *filling, Error *error) {
    return filling->storeless_until < filling->wanted.end ||
           error_failed(error, "Thanos has no store for the newest samples; the next collection "
                               "will ask for them again");
}

static bool publish(Db *db, int64_t max_level, bool is_complete, Error *error) {
    if (!archive_publish(db, max_level, is_complete, error))
        return false;
    db_begin_write(db);
    declared_refresh(db);
    return db_commit(db, error);
}

static bool choose_period(const CollectOptions *options, Db *db, int64_t now, Period *wanted,
                          Error *error) {
    db_begin_write(db);
    retention_note(db, RETENTION_OF_USAGE, options->max_age_seconds, options->is_dry);
    const int64_t max_age_seconds = retention_read(db, RETENTION_OF_USAGE).seconds;
    ranges_end_with_samples(db);
    holes_drop_uncovered(db);
    const int64_t oldest = now - max_age_seconds + STEP_SECONDS - 1;
    const int64_t newest = now - options->ignored_seconds;
    *wanted =
        (Period){oldest - oldest % STEP_SECONDS, newest - newest % STEP_SECONDS + STEP_SECONDS};
    return db_commit(db, error) && check_age(max_age_seconds, options->ignored_seconds, error);
}

bool collection_run(Collection *collection, Db *db, const Keying *keying, int64_t max_level,
                    Error *error) {
    const CollectOptions *options = collection->options;
    const int64_t now = clock_now();
    Period wanted;
    if (!choose_period(options, db, now, &wanted, error))
        return false;

    Owners *owners = owners_load(db);
    Filling filling = {collection,
                       {&collection->prometheus, db, keying, owners, collection->matchers,
                        options->throttle_threshold},
                       {db, keying->text, text_or(options->source, "")},
                       now,
                       wanted,
                       {MOST_STEPS}};
    const Holes earlier_holes = holes_due(&filling.archive, &collection->arena, wanted, now);
    bool ok = fill(&filling, error) && fill_holes(&filling, earlier_holes, error) &&
              has_store_for_present(&filling, error);
    const int64_t first_sample = ranges_span(&filling.archive).start;
    ok = ok && age_out(&filling, error) && has_store_for_present(&filling, error);
    owners_free(owners);

    const bool has_hole = first_sample && filling.storeless_until > first_sample;
    if (ok && has_hole)
        log_warning("Thanos has no store for some times before %s; they will be asked for again",
                    clock_format_time(&collection->arena, filling.storeless_until));
    const bool is_complete = ok && !(has_hole && filling.storeless_until > now - WEEK_SECONDS);
    Error lesser;
    ok = publish(db, max_level, is_complete, ok ? error : &lesser) && ok;
    log_progress_end();
    return ok;
}
