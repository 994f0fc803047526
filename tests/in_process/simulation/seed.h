/* The course of one seed: passes with faults, then passes without, until the cluster has settled.
 */
#pragma once

#include "audit.h"

/* Needs a process of its own, which a broken rule ends. */
void seed_run(int64_t seed, Audits audits, bool is_traced);
