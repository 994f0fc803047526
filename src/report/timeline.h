/* What happened in a period, as far as more than one section needs it. */
#pragma once

#include "base/hash.h"
#include "report/series.h"

typedef enum {
    FIGURE_NODES,
    FIGURE_CPU_ALLOCATABLE, /* millicores */
    FIGURE_CPU_REQUESTED,
    FIGURE_MEMORY_ALLOCATABLE, /* bytes */
    FIGURE_MEMORY_REQUESTED,
    FIGURE_COUNT
} Figure;

typedef struct GroupTimeline GroupTimeline;

typedef struct {
    int64_t id, at, delta;
    const GroupTimeline *group;
    const char *kind, *outcome;
    bool went_wrong; /* it failed, or was abandoned */
    bool is_listed;  /* the page has room for it */
} TimelineDecision;
typedef LIST(TimelineDecision *) TimelineDecisions;

struct GroupTimeline {
    const char *id;
    size_t index;               /* in the order of IDs */
    int64_t min_size, max_size; /* the last in the period; both 0 if unknown */
    Series nodes, target;
    double seconds[FIGURE_COUNT]; /* each figure times the time for which it held */
    TimelineDecisions decisions;
    UT_hash_handle hh;
};

typedef struct {
    LIST(GroupTimeline *) groups; /* by ID */
    TimelineDecisions decisions;  /* oldest first */
    PassRange sized;              /* the passes whose figures are on record */
    const Series *totals[FIGURE_COUNT], *target;
    const Series *pending_pods, *unhelpable_pods;
} Timeline;

/* Everything is in the arena. */
void timeline_load(Timeline *timeline, Db *db, Arena *arena, const Period *period);
