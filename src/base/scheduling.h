/* A hint to the kernel's scheduler. */
#pragma once

/* Tells the kernel that the calling thread, and those that it starts, run in brief bursts.
 * Linux 6.12 and later then let it run when it wakes, and not when a busy neighbour's time slice
 * ends. Its share of the CPU stays the same. Elsewhere this does nothing. */
void scheduling_ask_for_short_slices(void);
