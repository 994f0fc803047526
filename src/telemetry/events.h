/* Cluster Autoscaler's Events. They are queued in the database, and each pass sends as many as it
 * has time for.
 *
 * An action, such as a scale-up, is announced once. A condition, such as a pod that no group can
 * help, is announced again when its message changes, and before the cluster lets its Event expire.
 */
#pragma once

#include "telemetry/telemetry.h"

/* Both within the transaction that advances telemetry_progress. */
void events_queue_actions(Db *db);
void events_queue_conditions(Db *db, const TelemetryOptions *options);

/* Events about the status ConfigMap wait while `status_map`, the reference to it, is NULL. */
bool events_send(Db *db, KubeClient *client, json_t *status_map, Error *error);
