/* A write to the Compute API, and the operation that carries it out.
 *
 * The requestId of a write is the ID of its decision. Google applies each requestId only once, so
 * the write may be sent again, and any later pass can find its operation by it. */
#pragma once

#include "provider/gce/compute.h"
#include "provider/gce/names.h"
#include "provider/provider.h"

typedef struct {
    const char *request_id;
    ActionLog action_log;
    const char *verb;    /* for the record, such as "createInstances" */
    const char *subject; /* for the record: the names that it creates or deletes */

    ResourceName target; /* a zonal resource or collection */
    const char *method;
    const char *suffix; /* of the target's path, such as "/resize?size=3"; may be NULL */
    json_t *body;       /* borrowed; may be NULL */
} Write;

/* Records the write, sends it, and waits up to `wait_seconds` for its operation to end. */
Outcome operation_perform(const Compute *compute, const Write *write, int64_t wait_seconds,
                          Arena *arena);

typedef struct {
    enum {
        OPERATION_ABSENT,  /* the write never arrived */
        OPERATION_UNKNOWN, /* Google could not be asked */
        OPERATION_RUNNING,
        OPERATION_DONE,
        OPERATION_FAILED,
    } state;
    const char *name, *detail;
    long status; /* of a request that was rejected, and so has no operation */
    const char *error_class, *error_code; /* of one that ran and failed */
} Operation;

/* `place` is any name in the zone that the write went to. */
Operation operation_find(const Compute *compute, ResourceName place, const char *request_id,
                         Arena *arena);
