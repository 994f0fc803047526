/* admission_load URL AUTHORITY REVIEWS RATE SECONDS: posts the lines of REVIEWS in turn, and prints
 * how long each answer took, in microseconds.
 *
 * A request's time counts from when it was due and not from when it was sent, so a stall is charged
 * to every request that it held up. */
#include <curl/curl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/buffer.h"
#include "base/list.h"
#include "base/scheduling.h"

enum {
    CONNECTIONS = 8,
    NS_PER_SECOND = 1000000000,
    TIME_TO_CONNECT_NS = NS_PER_SECOND / 2
};

typedef struct {
    const char *url, *authority;
    Texts reviews;
    int64_t start_ns, interval_ns;
    size_t requests;
    int64_t *latencies_ns; /* by request; negative if it got no patch */
} Load;

typedef struct {
    const Load *load;
    size_t first_request;
    pthread_t thread;
} Client;

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static size_t keep_reply(char *bytes, size_t size, size_t count, void *reply) {
    buffer_append(reply, bytes, size * count);
    return size * count;
}

static void *run_client(void *context) {
    const Client *client = context;
    const Load *load = client->load;
    Buffer reply = {0};
    CURL *curl = memory_require(curl_easy_init());
    curl_easy_setopt(curl, CURLOPT_URL, load->url);
    curl_easy_setopt(curl, CURLOPT_CAINFO, load->authority);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
    curl_easy_perform(curl); /* for the handshake: the API server keeps its connections too */

    for (size_t i = client->first_request; i < load->requests; i += CONNECTIONS) {
        int64_t due_ns = load->start_ns + (int64_t)i * load->interval_ns;
        const struct timespec due = {due_ns / NS_PER_SECOND, due_ns % NS_PER_SECOND};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        buffer_clear(&reply);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, load->reviews.items[i % load->reviews.count]);
        bool ok = curl_easy_perform(curl) == CURLE_OK && strstr(buffer_text(&reply), "JSONPatch");
        load->latencies_ns[i] = ok ? now_ns() - due_ns : -NS_PER_SECOND;
    }
    curl_easy_cleanup(curl);
    buffer_free(&reply);
    return NULL;
}

static Texts read_lines(Arena *arena, const char *path) {
    Texts lines = {0};
    FILE *file = fopen(path, "r");
    char *line = NULL;
    for (size_t capacity; file && getline(&line, &capacity, file) > 0;)
        LIST_PUSH(arena, lines, arena_copy(arena, line));
    free(line);
    if (file)
        fclose(file);
    return lines;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    long rate = argc == 6 ? strtol(argv[4], NULL, 10) : 0;
    Load load = {.reviews = rate > 0 ? read_lines(&arena, argv[3]) : (Texts){0}};
    if (!load.reviews.count) {
        fputs("usage: admission_load URL AUTHORITY REVIEWS RATE SECONDS\n", stderr);
        return 2;
    }
    load.url = argv[1];
    load.authority = argv[2];
    load.interval_ns = NS_PER_SECOND / rate;
    load.requests = (size_t)rate * strtoul(argv[5], NULL, 10);
    load.latencies_ns = ARENA_ARRAY(&arena, int64_t, load.requests);
    load.start_ns = now_ns() + TIME_TO_CONNECT_NS;

    /* The API server would not wait for a core that a pass is using. */
    scheduling_ask_for_short_slices();
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Client clients[CONNECTIONS];
    for (size_t i = 0; i < CONNECTIONS; i++) {
        clients[i] = (Client){&load, i};
        if (pthread_create(&clients[i].thread, NULL, run_client, &clients[i]) != 0)
            memory_exhausted();
    }
    for (size_t i = 0; i < CONNECTIONS; i++)
        pthread_join(clients[i].thread, NULL);
    for (size_t i = 0; i < load.requests; i++)
        printf("%lld\n", (long long)load.latencies_ns[i] / 1000);
    arena_free(&arena);
    return 0;
}
