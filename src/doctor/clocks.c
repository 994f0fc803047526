/* This machine's clock, by which a pass judges the ages of pods, Machines and Leases. */
#include "base/clock.h"
#include "doctor/checkup.h"
#include "pass/guards.h"

#define CHECK "clock"
#define MEND "set this machine's clock by NTP"

/* A Date has whole seconds. Upstream's Lease lasts 15 s, and is renewed every 2 s. */
enum {
    NOTICED_SKEW_SECONDS = 2,
    HARMFUL_SKEW_SECONDS = 10
};

void check_clock_of_server(Checkup *checkup, const KubeClient *client, int64_t asked_at) {
    const char *server = kube_server_url(client);
    int64_t date = kube_last_response(client)->date;
    if (!date) {
        checkup_say(checkup, CHECK, STATUS_UNCHECKED, server, "its replies bear no Date");
        return;
    }
    /* The reply may have been dated at any time while it was awaited. */
    int64_t ahead = asked_at - date, behind = date - clock_now(), skew = MAX(ahead, behind);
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
                MEND "; if it is right, wait for that time or choose another --db");
    store_close(&checkup->store);
}
