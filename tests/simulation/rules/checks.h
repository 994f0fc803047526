/* What the files of rules share. */
#pragma once

#include "../program.h"
#include "rules.h"

/* requests.c */
bool is_part_of_cluster(const Shelf *shelf);

/* decided.c: a recorded decision, which has not ended. */
typedef struct {
    const char *kind, *group;
    Object *machine; /* of a removal */
    int64_t delta, decided_at;
    bool is_new;   /* made by this pass */
    bool had_pods; /* of a removal */
} Decided;
Decided decided_find(const char *uid, const char *node, const char *write);

/* readings.c */
KindRead *readings_of(const Shelf *shelf);
void readings_require_whole(const ApiRequest *request);
void readings_require_fresh(const char *what);
bool readings_saw_change(const Shelf *shelf);
bool readings_surely_saw_on(const Object *pod, const Object *node);

/* drains.c */
void drains_note_survey(const char *node);
void drains_check_node_patch(const ApiRequest *request, const json_t *before, const json_t *after);
void drains_check_eviction(const ApiRequest *request);
void drains_require_empty(const Object *node);
bool drains_have_emptied(const Object *machine);
void drains_run_idle_clocks(void);

/* sizes.c */
void sizes_check_group_patch(const ApiRequest *request, const json_t *before, const json_t *after);
void sizes_check_machine_patch(const ApiRequest *request, const json_t *before);
void sizes_note_resize(const ApiRequest *request, int64_t delta);

/* lease.c */
void lease_check_landed(const ApiRequest *request, const json_t *before);

/* aftermath.c */
void aftermath_check(int64_t run_id, Ending ending);
