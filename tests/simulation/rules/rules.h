/* The safety rules, judged from what the server saw and what the record held at that moment.
 *
 * A pass cannot be blamed for a race. So a write is wrong only if it was wrong in every state that
 * the pass may have been shown, or if a guard could have prevented it. */
#pragma once

#include "../server.h"

typedef enum {
    ENDING_OK,
    ENDING_FAILED,
    ENDING_SHUT_OUT,
    ENDING_CRASHED,
} Ending;

void rules_begin_pass(bool is_dry);

/* `run_id` is 0 unless it made a plan. */
void rules_end_pass(int64_t run_id, Ending ending);

void rules_note_request(const ApiRequest *request);
void rules_note_read(const ApiRequest *request, const ApiReply *reply);

/* As it is sent, and once the server has accepted it. `before` is NULL for a new object. */
void rules_check_write(const ApiRequest *request);
void rules_check_landed(const ApiRequest *request, const json_t *before);

/* A controller is about to delete this Machine, since its set has too many. */
void rules_check_victim(const Object *machine);

bool rules_lease_has_expired(const json_t *lease, int64_t seconds);

/* calm.c: what is still to be done once the faults have stopped, or NULL. */
typedef struct {
    const char *rule, *detail;
} Shortfall;
Shortfall calm_find_shortfall(void);
