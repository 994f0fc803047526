/* All that the program reaches outside itself: libcurl's transfers, the clock, chance and the log.
 * These definitions come first at link time, so nothing can be sent anywhere. The program's own
 * retries, rate limit and Kubernetes client run on top of them. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "kube/kubeconfig.h"
#include "network.h"
#include "program.h"
#include "prometheus.h"

#define SERVER "https://cluster.invalid"

int64_t clock_now(void) {
    return world_seconds() + world.clock_error;
}

/* Waits must end though the world does not go on: as a crashed process unwinds, or while it is
 * still. */
static int64_t slept_alone;

int64_t clock_steady_ms(void) {
    return world.now + slept_alone;
}

void clock_sleep_ms(int64_t milliseconds) {
    if (program->has_crashed || world.is_still)
        slept_alone += milliseconds;
    else
        world_wait(milliseconds);
}

int64_t random_integer(void) {
    return roll(INT64_C(1) << 47);
}

const char *random_uuid(Arena *arena) {
    return arena_format(arena, "id-" NUMBER, ++world.serial);
}

void log_warning(const char *format, ...) {
    Arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    if (!program->has_crashed)
        trace("    warning: %s", arena_vformat(&scratch, format, arguments));
    va_end(arguments);
    arena_free(&scratch);
}

bool kubeconfig_load(const char *path, const char *context, Arena *arena, ClusterAccess *access,
                     Error *error) {
    *access = (ClusterAccess){"the simulation", {SERVER}};
    return !world.lacks_kubeconfig || error_failed(error, "there is no kubeconfig");
}

/* libcurl ------------------------------------------------------------------------------------ */

typedef struct Easy {
    Arena arena;
    const char *url, *method, *body;
    curl_write_callback write;
    void *write_context, *private;
    long status;
    char date[32]; /* of the reply, by the server's clock */
    struct curl_header header;
    bool has_ended;
    CURLMsg message;
    struct Easy *next;
} Easy;

typedef struct {
    Easy *transfers;
} Multi;

CURL *curl_easy_init(void) {
    return memory_zeroed(sizeof(Easy));
}

CURL *curl_easy_duphandle(CURL *curl) {
    return curl_easy_init();
}

void curl_easy_cleanup(CURL *curl) {
    arena_free(&((Easy *)curl)->arena);
    free(curl);
}

CURLcode(curl_easy_setopt)(CURL *curl, CURLoption option, ...) {
    Easy *easy = curl;
    va_list value;
    va_start(value, option);
    if (option == CURLOPT_URL)
        easy->url = arena_copy(&easy->arena, va_arg(value, const char *));
    else if (option == CURLOPT_CUSTOMREQUEST)
        easy->method = arena_copy(&easy->arena, va_arg(value, const char *));
    else if (option == CURLOPT_COPYPOSTFIELDS)
        easy->body = arena_copy(&easy->arena, va_arg(value, const char *));
    else if (option == CURLOPT_WRITEFUNCTION)
        easy->write = va_arg(value, curl_write_callback);
    else if (option == CURLOPT_WRITEDATA)
        easy->write_context = va_arg(value, void *);
    else if (option == CURLOPT_PRIVATE)
        easy->private = va_arg(value, void *);
    va_end(value);
    return CURLE_OK;
}

CURLcode(curl_easy_getinfo)(CURL *curl, CURLINFO info, ...) {
    const Easy *easy = curl;
    va_list value;
    va_start(value, info);
    if (info == CURLINFO_RESPONSE_CODE)
        *va_arg(value, long *) = easy->status;
    else if (info == CURLINFO_PRIVATE)
        *va_arg(value, void **) = easy->private;
    va_end(value);
    return CURLE_OK;
}

CURLHcode curl_easy_header(CURL *easy, const char *name, size_t index, unsigned int origin,
                           int request, struct curl_header **hout) {
    Easy *ended = easy;
    if (!ended->status || strcasecmp(name, "Date") != 0)
        return CURLHE_MISSING;
    ended->header = (struct curl_header){.value = ended->date, .amount = 1};
    *hout = &ended->header;
    return CURLHE_OK;
}

CURLM *curl_multi_init(void) {
    return memory_zeroed(sizeof(Multi));
}

CURLMcode curl_multi_cleanup(CURLM *multi_handle) {
    free(multi_handle);
    return CURLM_OK;
}

static Easy **find_link(Multi *multi, const Easy *easy) {
    Easy **link = &multi->transfers;
    while (*link != easy)
        link = &(*link)->next;
    return link;
}

CURLMcode curl_multi_add_handle(CURLM *multi_handle, CURL *curl_handle) {
    Easy *easy = *find_link(multi_handle, NULL) = curl_handle;
    easy->has_ended = false;
    easy->next = NULL;
    return CURLM_OK;
}

CURLMcode curl_multi_remove_handle(CURLM *multi_handle, CURL *curl_handle) {
    *find_link(multi_handle, curl_handle) = ((Easy *)curl_handle)->next;
    return CURLM_OK;
}

static void perform(Easy *easy) {
    static const CURLcode CODES[] = {[DELIVERY_WHOLE] = CURLE_OK,
                                     [DELIVERY_CUT] = CURLE_PARTIAL_FILE,
                                     [DELIVERY_NONE] = CURLE_RECV_ERROR};
    ApiReply reply = {0};
    Delivery delivery = DELIVERY_WHOLE;
    if (text_starts_with(easy->url, PROMETHEUS_URL))
        prometheus_answer(easy->body, &reply);
    else
        delivery = network_exchange(easy->method, easy->url + strlen(SERVER), easy->body, &reply);
    easy->status = delivery == DELIVERY_NONE ? 0 : reply.status;
    strftime(easy->date, sizeof easy->date, "%a, %d %b %Y %T GMT",
             gmtime(&(time_t){world_seconds()}));
    if (easy->status && reply.body.length)
        easy->write(reply.body.bytes, 1, reply.body.length, easy->write_context);
    easy->has_ended = true;
    easy->message = (CURLMsg){CURLMSG_DONE, easy, {.result = CODES[delivery]}};
    buffer_free(&reply.body);
}

CURLMcode curl_multi_perform(CURLM *multi_handle, int *running_handles) {
    for (Easy *easy = ((Multi *)multi_handle)->transfers; easy; easy = easy->next)
        if (!easy->has_ended)
            perform(easy);
    return CURLM_OK;
}

/* The program removes each transfer as it is told of its end. */
CURLMsg *curl_multi_info_read(CURLM *multi_handle, int *msgs_in_queue) {
    Easy *first = ((Multi *)multi_handle)->transfers;
    return first && first->has_ended ? &first->message : NULL;
}

CURLMcode curl_multi_poll(CURLM *multi_handle, struct curl_waitfd extra_fds[],
                          unsigned int extra_nfds, int timeout_ms, int *ret) {
    clock_sleep_ms(timeout_ms);
    return CURLM_OK;
}
