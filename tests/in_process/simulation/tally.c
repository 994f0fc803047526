#include "tally.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "world.h"

typedef struct {
    char heading[16], name[64];
    int64_t total;
} Count;

typedef struct {
    size_t count;
    Count items[256];
} Counts;

typedef struct {
    pthread_mutex_t lock;
    Counts counts;
} Totals;

static Counts own;
static Totals *totals;

void tally_setup(void) {
    totals = mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (totals == MAP_FAILED)
        memory_exhausted();
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&totals->lock, &attributes);
    own = (Counts){0};
}

static void add(Counts *counts, const char *heading, const char *name, int64_t amount) {
    Count *count = counts->items, *end = count + counts->count;
    while (count < end && (strcmp(count->name, name) != 0 || strcmp(count->heading, heading) != 0))
        count++;
    if (count == end) {
        if (++counts->count > COUNT_OF(counts->items))
            memory_exhausted();
        snprintf(count->heading, sizeof count->heading, "%s", heading);
        snprintf(count->name, sizeof count->name, "%s", name);
    }
    count->total += amount;
}

void tally(const char *heading, const char *name, int64_t amount) {
    add(&own, heading, name, amount);
}

void tally_publish(void) {
    pthread_mutex_lock(&totals->lock);
    FOR_EACH (const Count, count, own)
        add(&totals->counts, count->heading, count->name, count->total);
    pthread_mutex_unlock(&totals->lock);
}

static int compare_counts(const void *left, const void *right) {
    const Count *a = left, *b = right;
    const int order = strcmp(a->heading, b->heading);
    return order ? order : strcmp(a->name, b->name);
}

void tally_print_totals(void) {
    LIST_SORT(totals->counts, compare_counts);
    const char *heading = NULL;
    FOR_EACH (const Count, count, totals->counts) {
        if (!text_equal(count->heading, heading))
            printf("%s\n", count->heading);
        heading = count->heading;
        printf("%10" PRId64 "  %s\n", count->total, count->name);
    }
}
