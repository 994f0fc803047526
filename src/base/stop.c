#include "base/stop.h"

#include <signal.h>

#include "base/clock.h"

static atomic_bool was_signalled;
static _Thread_local const atomic_bool *heeded;

static void note_signal(int signal_number) {
    was_signalled = true;
}

void stop_on_signals(void) {
    const struct sigaction noting = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &noting, NULL);
    sigaction(SIGINT, &noting, NULL);
    stop_heed(&was_signalled);
}

const atomic_bool *stop_heed(const atomic_bool *flag) {
    const atomic_bool *before = heeded;
    heeded = flag;
    return before;
}

bool stop_is_due(void) {
    return heeded && *heeded;
}

bool stop_or_sleep_ms(int64_t milliseconds) {
    const int64_t end_ms = clock_steady_ms() + milliseconds;
    for (int64_t left_ms; !stop_is_due() && (left_ms = end_ms - clock_steady_ms()) > 0;)
        clock_sleep_ms(MIN(left_ms, STOP_POLL_MS));
    return !stop_is_due();
}
