/* Plimsoll's own `collect` and webhook, beside the passes of both databases. */
#pragma once

#include "world.h"

/* Draws the flags of the webhook. */
void rightsizing_begin(void);

void rightsizing_collect(void);

/* Between passes, does what the webhook's second thread does: writes rows, and reloads its inputs.
 */
void rightsizing_catch_up(void);

/* Takes the pod, and returns it as the webhook leaves it. */
json_t *rightsizing_admit(const SimWorkload *workload, json_t *pod);
