/* Counts of what the seeds exercised, added up over their processes. */
#pragma once

#include <stdint.h>

/* Call once, before any fork. What was counted until then is dropped. */
void tally_setup(void);

void tally(const char *heading, const char *name, int64_t amount);

/* Adds this process's counts to the totals. */
void tally_publish(void);

void tally_print_totals(void);
