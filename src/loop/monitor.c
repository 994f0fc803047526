#include "loop/monitor.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "http/listener.h"
#include "store/store.h"

enum {
    MOST_CONNECTIONS = 64,
    IDLE_SECONDS = 30
};

struct Monitor {
    const MonitorOptions *options;
    const TelemetryOptions *telemetry;
    Store store;
    Listener listener;
    struct MHD_Daemon *daemon;
    Thread thread;

    /* By clock_steady_ms; the start counts as both. */
    _Atomic int64_t iterated_ms, succeeded_ms;
    atomic_bool has_succeeded;
};

void monitor_note_iteration(Monitor *monitor, bool succeeded) {
    monitor->iterated_ms = clock_steady_ms(&SYSTEM_CLOCK);
    if (succeeded) {
        monitor->succeeded_ms = clock_steady_ms(&SYSTEM_CLOCK);
        monitor->has_succeeded = true;
    }
}

static bool is_recent(int64_t at_ms, int64_t seconds, const char *what, const char *flag,
                      Error *error) {
    int64_t age_ms = clock_steady_ms(&SYSTEM_CLOCK) - at_ms;
    Arena scratch = {0};
    bool ok = age_ms <= 1000 * seconds ||
              error_failed(error, "Error: no %s for %s, which is over --%s", what,
                           clock_format_duration(&scratch, age_ms / 1000), flag);
    arena_free(&scratch);
    return ok;
}

static bool is_healthy(const Monitor *monitor, Error *error) {
    const MonitorOptions *options = monitor->options;
    if (!monitor->has_succeeded)
        return is_recent(monitor->succeeded_ms,
                         MAX(options->max_startup_seconds,
                             MAX(options->max_inactivity_seconds, options->max_failing_seconds)),
                         "good pass", "max-startup-time", error);
    return is_recent(monitor->iterated_ms, options->max_inactivity_seconds, "pass",
                     "max-inactivity", error) &&
           is_recent(monitor->succeeded_ms, options->max_failing_seconds, "good pass",
                     "max-failing-time", error);
}

static enum MHD_Result show_metrics(Monitor *monitor, struct MHD_Connection *connection) {
    Buffer text = {0};
    Error error;
    enum MHD_Result result =
        metrics_write(monitor->store.db, monitor->store.path, monitor->telemetry, &text, &error)
            ? listener_respond(connection, MHD_HTTP_OK, METRICS_CONTENT_TYPE, buffer_text(&text))
            : listener_respond_line(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, error.message);
    buffer_free(&text);
    return result;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *length, void **state) {
    Error error;
    if (text_equal(path, "/metrics"))
        return show_metrics(context, connection);
    if (!text_equal(path, "/health-check"))
        return listener_respond_line(connection, MHD_HTTP_NOT_FOUND,
                                     "GET /metrics or /health-check");
    return is_healthy(context, &error)
               ? listener_respond(connection, MHD_HTTP_OK, "text/plain", "OK")
               : listener_respond_line(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, error.message);
}

static void serve(void *context) {
    const Monitor *monitor = context;
    while (!stop_is_due())
        MHD_run_wait(monitor->daemon, STOP_POLL_MS);
}

static bool listen_at(Listener *listener, const char *address, Arena *scratch, Error *error) {
    const char *colon = strrchr(address, ':');
    int64_t port;
    if (!colon || !text_to_integer(colon + 1, &port) || port < 0 || port > UINT16_MAX)
        return error_input(error, "\"%.100s\" is not HOST:PORT, or :PORT", address);
    bool has_brackets = *address == '[' && colon[-1] == ']';
    const char *host = arena_copy_part(scratch, address + has_brackets,
                                       (size_t)(colon - address) - (has_brackets ? 2 : 0));
    /* "::" takes IPv4 as well, where the machine has IPv6 at all. */
    return listener_open(listener, text_or(host, "::"), (uint16_t)port, error) ||
           (!*host && listener_open(listener, "0.0.0.0", (uint16_t)port, error));
}

static bool start_serving(Monitor *monitor, const char *db_path, Error *error) {
    Arena scratch = {0};
    Listener *listener = &monitor->listener;
    bool is_listening = listen_at(listener, monitor->options->address, &scratch, error);
    arena_free(&scratch);
    if (!is_listening)
        return error_wrap(error, "--address");
    if (!store_open_as_it_is(&monitor->store, db_path, error))
        return false;
    monitor->daemon = MHD_start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, on_request, monitor, MHD_OPTION_LISTEN_SOCKET,
        listener->socket, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    listener->socket = -1; /* the daemon closes it */
    if (!monitor->daemon)
        return error_failed(error, "libmicrohttpd could not start");
    log_info("serving /metrics and /health-check on %s port %s", listener->address, listener->port);
    return thread_start(&monitor->thread, serve, monitor, error);
}

Monitor *monitor_start(const MonitorOptions *options, const TelemetryOptions *telemetry,
                       const char *db_path, Error *error) {
    Monitor *monitor = memory_zeroed(sizeof *monitor);
    *monitor = (Monitor){options,
                         telemetry,
                         {.lock = -1},
                         {.socket = -1},
                         .iterated_ms = clock_steady_ms(&SYSTEM_CLOCK),
                         .succeeded_ms = clock_steady_ms(&SYSTEM_CLOCK)};
    if (!*options->address || start_serving(monitor, db_path, error))
        return monitor;
    monitor_stop(monitor);
    return NULL;
}

void monitor_stop(Monitor *monitor) {
    if (!monitor)
        return;
    thread_stop(&monitor->thread);
    if (monitor->daemon)
        MHD_stop_daemon(monitor->daemon);
    listener_close(&monitor->listener);
    store_close(&monitor->store);
    free(monitor);
}
