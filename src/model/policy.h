/* The flags that the planner reads. Those that only the views read are in the stored config. */
#pragma once

#include <stdint.h>

#include "base/list.h"

typedef struct {
    Texts expanders;
    int64_t max_nodes_per_scale_up; /* 0 for no limit */
} Policy;
