#include "simulate/history.h"

#include "base/text.h"
#include "simulate/lives.h"
#include "sql.h"

void history_prepare(Db *source, const SimulatedPeriod *period, Tally *recorded) {
    const Binding *first_run = BIND_INTEGER(":first_run", period->first_run),
                  *last_run = BIND_INTEGER(":last_run", period->last_run);
    db_script(source, SQL_CREATE_HISTORY);
    db_run(source, SQL_FIND_FIRST_OBJECTS, first_run);
    Query *row = db_query(source, SQL_RECORDED_RENTALS, first_run, last_run,
                          BIND_INTEGER(":start", period->start));
    while (query_next(row))
        tally_rental(recorded, (Rental){row_text(row, "node_group"), row_integer(row, "ordered_at"),
                                        row_integer(row, "ready_at"), row_integer(row, "gone_at"),
                                        row_integer(row, "is_leaving")});
    lives_read(source, period, recorded);
}

/* The time to be ready is negative if no boot was measured. */
static GroupTimes measure(Db *source, const char *group) {
    GroupTimes times = {0, -1};
    Query *row = db_query(source, SQL_MEDIAN_GROUP_TIMES, BIND_TEXT(":node_group", group));
    while (query_next(row))
        times = (GroupTimes){row_integer(row, "to_register"),
                             row_is_null(row, "to_be_ready") ? -1 : row_integer(row, "to_be_ready"),
                             row_integer(row, "to_go")};
    return times;
}

GroupTimes history_group_times(Db *source, const char *group, int64_t boot_seconds) {
    GroupTimes times = measure(source, group);
    if (boot_seconds >= 0 || times.to_be_ready < 0)
        times.to_be_ready = boot_seconds >= 0 ? boot_seconds : DEFAULT_BOOT_SECONDS;
    times.to_register = MIN(times.to_register, times.to_be_ready);
    return times;
}

bool history_knows_boot_time(Db *source, const char *group) {
    return measure(source, group).to_be_ready >= 0;
}

int64_t history_termination_seconds(Db *source) {
    enum {
        USUAL_SECONDS = 5 /* since few pods need their whole grace period */
    };
    return db_integer(source, SQL_MEDIAN_TERMINATION_SECONDS,
                      BIND_INTEGER(":usual", USUAL_SECONDS));
}

void history_read_shortages(SimCluster *cluster, SimGroup *group) {
    Query *row =
        db_query(cluster->source, SQL_GROUP_SHORTAGES, BIND_TEXT(":node_group", group->id));
    while (query_next(row)) {
        const char *kind = row_text(row, "kind");
        LIST_PUSH(&cluster->arena, group->shortages,
                  (Shortage){row_integer(row, "since"), row_integer(row, "until"),
                             row_integer(row, "spare"),
                             text_equal(kind, "fails")    ? SHORTAGE_FAILS
                             : text_equal(kind, "silent") ? SHORTAGE_SILENT
                                                          : SHORTAGE_REFUSES,
                             row_copy(row, "message", &cluster->arena)});
    }
}

bool history_has_prices(Db *source, const SimulatedPeriod *period) {
    return db_integer(
        source, SQL_RECORD_HAS_PRICES, BIND_INTEGER(":first_run", period->first_run),
        BIND_INTEGER(":last_run", history_pass_to_start_at(source, period->last_run)));
}

int64_t history_pass_to_start_at(Db *source, int64_t run_id) {
    return db_integer(source, SQL_PASS_TO_START_AT, BIND_INTEGER(":run_id", run_id));
}

int64_t history_time_of_pass(Db *source, int64_t run_id) {
    return db_integer(source, SQL_TIME_OF_PASS_UP_TO_RUN, BIND_INTEGER(":run_id", run_id));
}
