/* A group for a type of the catalogue, made from one that exists. */
#pragma once

#include "provider/catalogue.h"

/* Holds the name that the group was created under, so that a manual copy is not taken for ours. */
#define CREATED_ANNOTATION "plimsoll.io/created-as"
#define ORIGINAL_ANNOTATION "plimsoll.io/copy-of"
/* Tells its Machines from those of the original. */
#define CREATED_LABEL "plimsoll.io/group"

/* False if the original, or its Cluster, is paused or being deleted. */
bool copy_is_allowed(const json_t *original);

/* The new object, owned, with no replicas; or NULL if the offer does not suit the original. */
json_t *copy_group(const json_t *original, const Offer *offer, Error *error);
