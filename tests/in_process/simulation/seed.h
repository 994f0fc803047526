/* The course of one seed: a storm of faults, then a calm in which the cluster must come to rest. */
#pragma once

#include "audit.h"

/* Needs a process of its own, which a broken rule ends. */
void seed_run(int64_t seed, Audits audits, bool is_traced);
