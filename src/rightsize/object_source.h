/* Where right-sizing gets the cluster's objects: from the latest pass, or from the webhook's watch
 * cache. Both give objects in the stored form that src/observe makes. */
#pragma once

#include "store/staging.h"

/* The object is borrowed for the call. It has no API group, UID or time of creation. */
typedef void ObjectVisitor(void *context, const Observation *object);

typedef struct {
    void *self;
    void (*visit)(void *self, const char *role, ObjectVisitor *visitor, void *context);
} ObjectSource;

static inline void objects_visit(ObjectSource source, const char *role, ObjectVisitor *visitor,
                                 void *context) {
    source.visit(source.self, role, visitor, context);
}

/* Errors surface at db_check or db_commit. */
ObjectSource objects_of_pass(Db *db);

/* What the latest pass read, and when. The text is in the arena. */
typedef struct {
    bool exists, is_snapshot;
    int64_t at;
    const char *cluster_uid; /* NULL unless it read a cluster */
    Texts unread;            /* kinds that it could not list, such as "LimitRanges" */
} LatestPass;

LatestPass objects_latest_pass(Db *db, Arena *arena);
