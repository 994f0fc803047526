#include "telemetry/notes.h"

#include "base/text.h"
#include "sql.h"
#include "telemetry/durations.h"
#include "telemetry/events.h"

typedef struct {
    bool is_new, is_snapshot, is_this_attempt, is_live_pass, has_new_pass, has_actions;
} News;

static News read_news(PassEnd end) {
    News news = {0};
    for (Query *row = db_query(end.db, SQL_TELEMETRY_NEWS); query_next(row);)
        news = (News){
            .is_new = true,
            .is_snapshot = row_integer(row, "is_snapshot"),
            .is_this_attempt =
                text_equal(row_text(row, "error"), end.failure ? end.failure->message : NULL),
            .is_live_pass = row_integer(row, "is_live_pass"),
            .has_new_pass = row_integer(row, "has_new_pass"),
            .has_actions = row_integer(row, "has_actions"),
        };
    return news;
}

bool notes_update(const TelemetryOptions *options, PassEnd end, bool *may_send, Error *error) {
    Db *db = end.db;
    const News news = read_news(end);
    *may_send = false;
    /* Only a file can show a snapshot's metrics. The first pass asked for one catches up. */
    if (!news.is_new || (news.is_snapshot && !options->metrics_file))
        return db_check(db, error);

    db_begin_write(db);
    if (news.has_new_pass) {
        db_script(db, SQL_UPDATE_STANDINGS);
        db_script(db, SQL_UPDATE_GAUGES);
    }
    bool is_shut_out = end.failure && end.failure->kind == ERROR_BUSY;
    db_run(db, SQL_COUNT_RUNS,
           BIND_TEXT(":shut_out_by", is_shut_out ? end.failure->message : NULL));
    db_run(db, SQL_NOTE_SHUT_OUT, BIND_INTEGER(":is_shut_out", is_shut_out));
    db_run(db, SQL_NOTE_ACTIVITIES);
    durations_count(db);
    if (news.has_actions) {
        db_run(db, SQL_COUNT_ACTIONS);
        events_queue_actions(db);
    }
    if (news.is_live_pass) {
        db_run(db, SQL_COUNT_SKIPPED_SCALING);
        events_queue_conditions(db, options);
    }
    db_run(db, SQL_DROP_OUTDATED_EVENTS, BIND_INTEGER(":writes_status", options->writes_status));
    db_run(db, SQL_ADVANCE_TELEMETRY);
    *may_send = news.is_live_pass && news.is_this_attempt;
    return db_commit(db, error);
}
