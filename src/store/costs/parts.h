/* One part of stored documents, parsed. It remembers a fixed number of them, since most pods share
 * theirs with others and a long record has too many to hold. */
#pragma once

#include "store/db.h"

enum {
    PARTS_REMEMBERED = 2048
};

/* Set the first two and zero the rest. The owner calls parts_free. */
typedef struct {
    Db *db;
    const char *path; /* of an object, such as "$.requests" */
    struct {
        int64_t document_id;
        json_t *part;
    } slots[PARTS_REMEMBERED];
} Parts;

/* Borrowed until the next call. NULL if the document has no such part. */
json_t *parts_get(Parts *parts, int64_t document_id);
void parts_free(Parts *parts);
