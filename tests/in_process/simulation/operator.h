/* The person who runs `pause` and `resume`. */
#pragma once

#include "world.h"

/* Pauses a group, or all for NULL, on the file of the program whose turn it is. */
void operator_pause(const SimGroup *group, bool is_for_good);

/* Ends every pause, on both files. */
void operator_resume(void);

/* While faults are injected: between passes, and between the writes of a pass. */
void operator_may_act(void);
void operator_may_interrupt(void);
