#include "platform.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/log.h"
#include "network.h"
#include "program.h"
#include "prometheus.h"

#define SERVER "https://cluster.invalid"

static const char KUBECONFIG[] =
    "{\"current-context\": \"simulation\","
    " \"contexts\": [{\"name\": \"simulation\", \"context\": {\"cluster\": \"simulation\"}}],"
    " \"clusters\": [{\"name\": \"simulation\", \"cluster\": {\"server\": \"" SERVER "\"}}]}";

static Arena warning_arena;
static Texts warnings;

/* Waits must end even when simulated time does not pass: as a crashed process unwinds, or while
 * the world is frozen. */
static int64_t extra_steady_ms;

static int64_t now(void *context) {
    return world_seconds() + world.clock_error;
}

static int64_t steady_ms(void *context) {
    return world.now + extra_steady_ms;
}

static void sleep_ms(void *context, int64_t milliseconds) {
    platform_trace_warnings();
    if (program->has_crashed || world.is_time_stopped)
        extra_steady_ms += milliseconds;
    else
        world_wait(milliseconds);
}

static int64_t draw_integer(void *context) {
    return roll(INT64_C(1) << 47);
}

static const char *next_uuid(void *context, Arena *arena) {
    return arena_format(arena, "id-" NUMBER, ++world.serial);
}

static HttpDelivery round_trip(void *context, const char *method, const char *url, const char *body,
                               HttpResponse *response) {
    ApiReply reply = {0};
    HttpDelivery delivery = HTTP_REPLY_WHOLE;
    if (text_starts_with(url, PROMETHEUS_URL))
        prometheus_answer(body, &reply);
    else
        delivery = network_exchange(method, url + strlen(SERVER), body, &reply);
    if (delivery == HTTP_REPLY_WHOLE || (delivery == HTTP_REPLY_TRUNCATED && reply.body.length)) {
        response->status = reply.status;
        response->date = world_seconds();
        buffer_append(&response->body, buffer_text(&reply.body), reply.body.length);
    }
    buffer_free(&reply.body);
    return delivery;
}

const Clock SIM_CLOCK = {now, steady_ms, sleep_ms};
const Platform SIM_PLATFORM = {&SIM_CLOCK, &(Random){draw_integer, next_uuid},
                               &(HttpTransport){round_trip}};

/* The file is in memory, so that a run leaves nothing behind. */
void platform_setup(void) {
    const int file = memfd_create("kubeconfig", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    REQUIRE(dprintf(file, "%s", KUBECONFIG) > 0 && setenv("KUBECONFIG", path, true) == 0,
            "the simulation", "could not write a kubeconfig");
    log_collect_warnings(&warning_arena, &warnings);
}

void platform_trace_warnings(void) {
    FOR_EACH (const char *, warning, warnings)
        if (!program->has_crashed)
            trace("    warning: %s", *warning);
    warnings = (Texts){0};
    arena_free(&warning_arena);
}
