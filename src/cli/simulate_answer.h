/* Prints what simulations found, beside the record. */
#pragma once

#include "cli/scenario.h"

/* The first scenario is the one as given. */
void simulate_answer_print(Flags *flags, const Scenario *scenarios, size_t count);
