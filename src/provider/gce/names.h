/* The names of Compute Engine's resources, which come as URLs, as paths or bare. */
#pragma once

#include "base/arena.h"

/* What the record has in place of an API group for the objects of Compute Engine. */
#define COMPUTE_API_GROUP "compute.googleapis.com"

/* How the API's own URLs start, whatever the endpoint. */
#define COMPUTE_URL "https://www.googleapis.com/compute/v1"

/* .../projects/PROJECT/{zones/ZONE | regions/REGION | global}/COLLECTION/NAME.
 * A part that the text does not give is NULL. */
typedef struct {
    const char *project, *zone, *region, *collection, *name;
} ResourceName;

ResourceName name_parse(Arena *arena, const char *text);

/* The path below the API's endpoint, escaped. It also serves as a key. */
const char *name_path(Arena *arena, ResourceName name);

/* A name in the same project and zone. */
ResourceName name_beside(ResourceName sibling, const char *collection, const char *name);

/* The record has "PROJECT/ZONE" as the namespace of a group or an instance. */
const char *name_namespace(Arena *arena, ResourceName name);
ResourceName name_of_group(Arena *arena, const char *namespace, const char *name);

/* The ID of a group, as users and priority patterns see it. */
const char *name_group_id(Arena *arena, ResourceName group);

/* "us-central1-a" lies in "us-central1". */
const char *name_region_of(Arena *arena, const char *zone);
