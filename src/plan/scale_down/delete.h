/* The method of removal that orders nothing: deletes a node whose pods fit on the other nodes. */
#pragma once

#include "plan/scale_down/candidates.h"

/* Gives each candidate a verdict, and starts the removal of those that are due. */
void delete_unneeded_nodes(Planner *planner, Candidates candidates);
