/* Runs a real dry pass on the private copy, and reads what its views say of groups and nodes. */
#include <string.h>

#include "base/log.h"
#include "doctor/checkup.h"
#include "kube/rbac.h"
#include "model/reasons.h"
#include "pass/guards.h"
#include "sql.h"

static const char *remedy_for(const char *reason) {
    static const TextPair REMEDIES[] = {
#define REMEDY(reason, text) {REASON_##reason, text},
#include "explain/remedies.def"
#undef REMEDY
    };
    for (size_t i = 0; i < COUNT_OF(REMEDIES); i++)
        if (text_equal(REMEDIES[i].before, reason))
            return REMEDIES[i].after;
    return NULL;
}

/* Each row has `status`, `subject`, `detail`, and a `mend` or else a `reason` that has a remedy. */
static void add_rows(Checkup *checkup, const char *check, const char *sql) {
    for (Query *row = db_query(checkup->store.db, sql); query_next(row);) {
        const char *status = row_text(row, "status");
        checkup_say(checkup, check,
                    text_equal(status, "problem")   ? STATUS_PROBLEM
                    : text_equal(status, "warning") ? STATUS_WARNING
                                                    : STATUS_OK,
                    row_text(row, "subject"), row_text(row, "detail"),
                    text_or(row_text(row, "mend"), remedy_for(row_text(row, "reason"))));
    }
}

static void check_one_cluster(Checkup *checkup) {
    Error error;
    if (!guard_one_cluster(checkup->store.db, &(Run){.is_dry = false}, &error))
        checkup_say(checkup, "groups",
                    checkup->options->pass.is_dry ? STATUS_WARNING : STATUS_PROBLEM, NULL,
                    error.message, "add that flag, since a live pass is refused without it");
}

/* The checks above say most of what a pass warns of, and say more. */
static bool has_been_said(const Checkup *checkup, const char *warning) {
    size_t i;
    const json_t *remark;
    json_array_foreach (checkup->remarks, i, remark)
        if (strstr(warning, json_text_at(remark, "detail")) ||
            (text_equal(json_text_at(remark, "check"), "groups") &&
             json_text_at(remark, "subject") &&
             text_starts_with(warning, json_text_at(remark, "subject")) &&
             text_starts_with(warning + strlen(json_text_at(remark, "subject")), " is ")))
            return true;
    return rbac_is_advised(warning);
}

static bool run_trial(Checkup *checkup, Texts *warnings, Error *error) {
    json_t *config = checkup->options->config;
    json_put(config, "provider", checkup->source.provider->settings);
    int64_t run_id;
    log_collect_warnings(&checkup->arena, warnings);
    bool ok = pass_run(&checkup->store, &checkup->source, json_canonical(&checkup->arena, config),
                       &run_id, error);
    log_collect_warnings(NULL, NULL);
    return ok;
}

static bool read_trial(Checkup *checkup, Error *error) {
    if (checkup->machines) {
        check_template_kinds(checkup);
        check_template_permissions(checkup);
    }
    check_one_cluster(checkup);
    add_rows(checkup, "groups", SQL_DOCTOR_GROUPS);
    add_rows(checkup, "nodes", SQL_DOCTOR_NODES);
    add_rows(checkup, "waits", SQL_DOCTOR_WAITS);
    return db_check(checkup->store.db, error);
}

void check_by_trial(Checkup *checkup) {
    Texts warnings = {0};
    Error error;
    if (!run_trial(checkup, &warnings, &error) || !read_trial(checkup, &error))
        checkup_say(checkup, "pass", STATUS_PROBLEM, NULL,
                    checkup_text(checkup, "a trial pass failed: %s", error.message),
                    "mend that, and run doctor again for its checks of groups and nodes");
    FOR_EACH (const char *, warning, warnings)
        if (!has_been_said(checkup, *warning))
            checkup_say(checkup, "pass", STATUS_WARNING, NULL, *warning);
}
