/* This machine's clock, by which a pass judges the ages of pods and Machines. */
#include "base/clock.h"
#include "doctor/checkup.h"
#include "http/skew.h"
#include "pass/guards.h"

#define CHECK "clock"
#define MEND "set this machine's clock by NTP"

/* A Date has whole seconds, and the shortest waits of a pass are of a few. */
enum {
    NOTICED_SKEW_SECONDS = 2,
    HARMFUL_SKEW_SECONDS = 10
};

void check_clock_of_server(Checkup *checkup, const KubeClient *client, int64_t asked_at) {
    const char *server = kube_server_url(client);
    if (!kube_last_response(client)->date) {
        checkup_say(checkup, CHECK, STATUS_UNCHECKED, server, "its replies bear no Date");
        return;
    }
    int64_t ahead = skew_of(kube_last_response(client), asked_at), skew = MAX(ahead, -ahead);
    if (skew <= NOTICED_SKEW_SECONDS)
        checkup_say(checkup, CHECK, STATUS_OK, server, "this machine agrees with the server");
    else
        checkup_say(checkup, CHECK, skew > HARMFUL_SKEW_SECONDS ? STATUS_PROBLEM : STATUS_WARNING,
                    server,
                    checkup_text(checkup, "this machine is %s %s the server",
                                 clock_format_duration(&checkup->arena, skew),
                                 ahead > 0 ? "ahead of" : "behind"),
                    MEND ", and the server's too");
}

void check_clock_of_record(Checkup *checkup) {
    Error error;
    if (!checkup->store.db ||
        guard_clock(&checkup->store, &checkup->options->pass, &checkup->history, &(Run){0}, &error))
        return;
    checkup_say(checkup, CHECK, STATUS_PROBLEM, checkup->store.path, error.message,
                MEND "; if it is right, stop the passes and run `plimsoll rewind`");
    store_close(&checkup->store);
}
