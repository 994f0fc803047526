/* Where the safety rules learn of the cluster: from the latest pass, or from the webhook's own
 * reading. Both give objects as src/observe cuts them down. */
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

/* Errors stick to the database. */
ObjectSource objects_of_pass(Db *db);

/* What the latest pass has to offer. The text is in the arena. */
typedef struct {
    bool exists, is_snapshot;
    int64_t at;
    const char *cluster_uid; /* NULL unless it read a cluster */
    Texts unread;            /* kinds that it could not list, such as "LimitRanges" */
} LatestPass;

LatestPass objects_latest_pass(Db *db, Arena *arena);
