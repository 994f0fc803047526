/* This machine's clock, by which a pass judges the ages of pods and Machines. */
#include "base/clock.h"
#include "doctor/checks.h"
#include "http/skew.h"
#include "pass/guards.h"

#define CHECK "clock"
#define FIX "set this machine's clock by NTP"

/* A Date has whole seconds, and the shortest waits of a pass are of a few. */
enum {
    WARNING_SKEW_SECONDS = 2,
    PROBLEM_SKEW_SECONDS = 10
};

void check_clock_of_server(Diagnosis *diagnosis, const KubeClient *client, int64_t asked_at) {
    const char *server = kube_server_url(client);
    if (!kube_last_response(client)->date) {
        diagnosis_report(diagnosis, CHECK, CHECK_UNCHECKED, server,
                         "its replies have no Date header");
        return;
    }
    int64_t ahead = skew_of(&SYSTEM_CLOCK, kube_last_response(client), asked_at),
            skew = MAX(ahead, -ahead);
    if (skew <= WARNING_SKEW_SECONDS)
        diagnosis_report(diagnosis, CHECK, CHECK_OK, server, "this machine agrees with the server");
    else
        diagnosis_report(diagnosis, CHECK,
                         skew > PROBLEM_SKEW_SECONDS ? CHECK_PROBLEM : CHECK_WARNING, server,
                         arena_format(&diagnosis->arena, "this machine is %s %s the server",
                                      clock_format_duration(&diagnosis->arena, skew),
                                      ahead > 0 ? "ahead of" : "behind"),
                         FIX ", and the server's too");
}

void check_clock_of_record(Doctor *doctor) {
    Error error;
    if (!doctor->store.db || guard_clock(&doctor->store, &doctor->options->pass, &doctor->history,
                                         &(Run){.clock = &SYSTEM_CLOCK}, &error))
        return;
    doctor_report(doctor, CHECK, CHECK_PROBLEM, doctor->store.path, error.message,
                  FIX "; if it is right, stop the passes and run `plimsoll rewind`");
    store_close(&doctor->store);
}
