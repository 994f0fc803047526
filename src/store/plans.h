/* Appends a plan to the record: its decisions, what they beat, and its verdicts. */
#pragma once

#include "model/plan.h"
#include "store/runs.h"

/* Gives each new decision and removal its IDs. */
void plans_record(Db *db, const Run *run, const Cluster *cluster, Plan *plan, Arena *arena);

/* Binds :reason, :facts and :detail. */
#define BIND_CAUSE(arena, cause)                                                                   \
    BIND_TEXT(":reason", (cause).reason), BIND_TEXT(":facts", cause_facts_to_text(arena, cause)),  \
        BIND_TEXT(":detail", cause_sentence(arena, cause))
