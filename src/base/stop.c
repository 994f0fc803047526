#include "base/stop.h"

#include <signal.h>

static atomic_bool was_signalled;
static _Thread_local const atomic_bool *stop_flag;

static void note_signal(int signal_number) {
    was_signalled = true;
}

void stop_on_signals(void) {
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    stop_set_flag(&was_signalled);
}

const atomic_bool *stop_set_flag(const atomic_bool *flag) {
    const atomic_bool *before = stop_flag;
    stop_flag = flag;
    return before;
}

bool stop_is_due(void) {
    return stop_flag && *stop_flag;
}

bool stop_or_sleep_ms(const Clock *clock, int64_t milliseconds) {
    const int64_t end_ms = clock_steady_ms(clock) + milliseconds;
    for (int64_t left_ms; !stop_is_due() && (left_ms = end_ms - clock_steady_ms(clock)) > 0;)
        clock_sleep_ms(clock, MIN(left_ms, STOP_POLL_MS));
    return !stop_is_due();
}
