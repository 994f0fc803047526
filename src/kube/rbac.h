/* Says which RBAC rule is missing, in a form that can be pasted among the rules of a role. */
#pragma once

#include <stdbool.h>

#include "base/list.h"

typedef struct {
    const char *api_group; /* "" for the core group */
    Texts resources, verbs;
    const char *name;      /* NULL for any */
    const char *namespace; /* NULL for all */
} RbacRule;

/* Such as: add to a ClusterRole: {apiGroups: [""], resources: ["nodes"], verbs: ["patch"]} */
const char *rbac_advise(Arena *arena, RbacRule rule);

/* The same for the message of a 403 and the name in its details, which may be NULL. Returns NULL
 * if something other than the authorizer refused, such as a quota or a webhook. */
const char *rbac_advise_on_refusal(Arena *arena, const char *message, const char *name);

/* Whether a message holds such advice. */
bool rbac_is_advised(const char *message);
