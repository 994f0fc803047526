/* What a bill leaves out, in sentences. Each is NULL if there is nothing to say. */
#pragma once

#include "store/costs/bill.h"

typedef struct {
    const char *unpriced, *gaps, *unrecorded;
    const char *beyond;  /* the period that was asked for reaches outside the record */
    const char *widened; /* it starts or ends within a pruned day */
} Caveats;

/* They last as long as the bill. */
Caveats caveats_of(Bill *bill);
