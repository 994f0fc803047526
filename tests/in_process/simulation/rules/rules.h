/* The safety rules, judged from what the server saw and what the record held at that moment.
 *
 * A pass cannot be blamed for a race. So a write is wrong only if it was wrong in every state that
 * the pass may have been shown, or if a guard could have prevented it. */
#pragma once

#include "../program.h"
#include "../server.h"

void rules_begin_pass(bool is_dry);

/* `run_id` is 0 unless it made a plan. */
void rules_end_pass(int64_t run_id, Ending ending);

void rules_note_request(const ApiRequest *request);
void rules_note_trouble(const ApiRequest *request, const ApiReply *reply);
void rules_note_read(const ApiRequest *request, const ApiReply *reply);

/* As it is sent, and once the server has accepted it. `before` is NULL for a new object. */
void rules_check_write(const ApiRequest *request);
void rules_check_landed(const ApiRequest *request, const json_t *before);

/* A controller is about to delete this Machine, since its set has too many. */
void rules_check_victim(const Object *machine);

bool rules_lease_has_expired(const Object *lease);

typedef enum {
    GROWS,
    SHRINKS
} Direction;

/* Once the faults have stopped, and what was paused during them has been resumed. */
bool rules_may_be_paused(const SimGroup *group, Direction direction);

/* dry_runs.c: runs one with other flags, if its effect can be judged just now. */
void rules_try_experiment(void);

/* calm.c: what is still to be done once the faults have stopped, or NULL. */
typedef struct {
    const char *rule, *detail;
} Shortfall;
Shortfall calm_find_shortfall(void);
