#include "doctor/checkup.h"
#include "store/format.h"

static bool open_source(Checkup *checkup, const PassOptions *options) {
    Error error;
    if (!source_open(&checkup->source, options, &error)) {
        checkup_say(checkup, "configuration", STATUS_PROBLEM, NULL, error.message,
                    "mend the flag, variable or file that is named");
        return false;
    }
    if (!text_equal(options->provider.name, "gce"))
        checkup->machines = (ClusterApi *)checkup->source.provider;
    return true;
}

static bool open_empty_database(Checkup *checkup) {
    Error error;
    checkup->store = (Store){db_open_copy(NULL, &error), checkup->options->db_path, .lock = -1};
    if (checkup->store.db && format_upgrade(checkup->store.db, 0, &error))
        return true;
    checkup_say(checkup, "database", STATUS_PROBLEM, NULL, error.message,
                "set $TMPDIR to a folder that can be written");
    return false;
}

/* Goes on past a failure wherever the next check can still tell something. */
static bool check_cluster(Checkup *checkup) {
    if (!check_cluster_credentials(checkup))
        return false;
    check_binding(checkup);
    bool has_provider = check_provider_credentials(checkup) && check_machine_kinds(checkup);
    bool may_read = check_permissions(checkup);
    if (!checkup->store.db && !open_empty_database(checkup))
        return false;
    check_leases(checkup);
    return has_provider && may_read;
}

json_t *doctor_examine(const DoctorOptions *options) {
    Checkup checkup = {options, .remarks = json_array(), .store = {.lock = -1}};
    PassOptions reading = options->pass;
    reading.is_dry = true;

    check_database(&checkup);
    check_clock_of_record(&checkup);
    check_metrics_file(&checkup);
    if (open_source(&checkup, &reading) && check_cluster(&checkup))
        check_by_trial(&checkup);
    else
        checkup_say(&checkup, "pass", STATUS_UNCHECKED, NULL,
                    "some checks, such as those of groups and nodes, wait for the problems above",
                    "mend those, and run doctor again");

    store_close(&checkup.store);
    source_close(&checkup.source);
    arena_free(&checkup.arena);
    return checkup.remarks;
}
