/* Taints and cordons. Each change is a guarded patch that leaves other writers' marks alone, and
 * sends nothing if the node is already as it should be. */
#pragma once

#include "kube/client.h"
#include "model/cluster.h"

typedef enum {
    MARK_CHANGED,
    MARK_UNCHANGED,
    MARK_REFUSED, /* the node is gone, or is not ours to mark; the error says which */
    MARK_FAILED,
} MarkResult;

MarkResult node_mark_for_drain(KubeClient *client, const Node *node, const char *decision_uid,
                               bool cordons, Error *error);
MarkResult node_release(KubeClient *client, const Node *node, Error *error);
MarkResult node_set_soft_taint(KubeClient *client, const Node *node, bool tainted, Error *error);
