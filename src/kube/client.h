/* Calls to one Kubernetes API server. An error names the verb, the resource and the status. */
#pragma once

#include "decode/decode.h"
#include "http/skew.h"
#include "kube/access.h"

typedef struct {
    const char *api_version; /* "v1" or "apps/v1" */
    const char *plural;
    const char *namespace; /* NULL for all of them, or for a kind that has none */
    const char *name;      /* NULL for the collection */
} KubeTarget;

typedef struct KubeClient KubeClient;

/* Sends nothing yet. `access` is borrowed. A read-only client refuses every verb but GET. */
KubeClient *kube_open(const Platform *platform, const ClusterAccess *access, HttpLimits limits,
                      bool read_only, Error *error);
void kube_close(KubeClient *client);

/* A client for another server, with the same limits. A wait on either serves the calls of both. */
KubeClient *kube_open_beside(KubeClient *sibling, const ClusterAccess *access, Error *error);

/* A client for the same server that shares nothing with this one, for another thread. */
KubeClient *kube_open_apart(const KubeClient *model, HttpLimits limits, Error *error);

const char *kube_server_url(const KubeClient *client);
HttpLimits kube_limits(const KubeClient *client);
const Platform *kube_platform(const KubeClient *client);
const Clock *kube_clock(const KubeClient *client);

/* Is asked just before each write, and can refuse it. It may make calls of its own. */
typedef struct {
    bool (*permits)(void *context, Error *error);
    void *context;
} WriteGate;

/* For this client, and those beside it. */
void kube_set_gate(KubeClient *client, WriteGate gate);

/* The client checks this before each write. So must whoever writes to another server for this
 * cluster. */
bool kube_permits_write(KubeClient *client, Error *error);

/* The status of a write that was not permitted. Like any 4xx, it means that nothing changed. */
enum {
    KUBE_WITHHELD = 423
};

/* The reply to the last call. Its status is 0 if none came. */
const HttpResponse *kube_last_response(const KubeClient *client);

/* http_wait_to_retry, for that reply. */
bool kube_wait_to_retry(const KubeClient *client, int attempts_made);

typedef struct {
    const char *method, *path;
    const char *action; /* for errors, such as "list pods" */
    const char *content_type, *body;
    bool takes_protobuf, is_stream;
    int64_t extra_seconds; /* see HttpRequest */
    bool is_ungated;       /* for the gate's own writes */
    bool is_review;        /* a POST that changes nothing, such as an access review */
} KubeCall;

typedef enum {
    KUBE_WAITING,
    KUBE_DONE,
    KUBE_FAILED
} KubeProgress;

/* One call at a time, beside those of other exchanges. Set `client` and zero the rest. */
typedef struct {
    KubeClient *client;
    KubeCall call; /* its text is borrowed until it ends */
    HttpResponse response;
    HttpTransfer *transfer;
    int credential_number; /* of the one that was sent */
    bool was_sent_again;
} KubeExchange;

/* Cancels any call that the exchange was making. Returns KUBE_WAITING unless it cannot send. */
KubeProgress kube_start(KubeExchange *exchange, KubeCall call, Error *error);

/* Does not wait. KUBE_DONE means a 2xx status. */
KubeProgress kube_poll(KubeExchange *exchange, Error *error);

/* Waits until some exchange has ended or received data. Poll every one of them before the next
 * wait. */
void kube_wait(KubeClient *client);
void kube_wait_until(KubeClient *client, int64_t end_ms); /* see http_wait_until */
void kube_receive(KubeClient *client);                    /* see http_receive */

/* Cancels its call, and frees its reply. It may be started again. */
void kube_release(KubeExchange *exchange);

/* Makes a call and waits for it. Returns true on a 2xx status. */
bool kube_call(KubeClient *client, const KubeCall *call, Error *error);

/* Makes the call, and returns the object in its reply, owned. */
json_t *kube_call_for_object(KubeClient *client, const KubeCall *call, Error *error);

const char *kube_path(Arena *arena, KubeTarget target);
const char *kube_action(Arena *arena, const char *verb, KubeTarget target);

/* "&name=value", or "" if the value is NULL. */
const char *kube_parameter(Arena *arena, const char *name, const char *value);

/* The resourceVersion of an object or a list, or 0 if it is not a number. */
int64_t kube_version_of(const json_t *object);

json_t *kube_get(KubeClient *client, KubeTarget target, Error *error);

#define KUBE_FIELD_MANAGER "plimsoll"

/* A JSON merge patch. It is sent twice only if a connection dies under it, and is then in doubt.
 * With a resourceVersion in it, it applies to that version only.
 * Takes ownership of the patch, and returns the patched object, owned. */
json_t *kube_patch(KubeClient *client, KubeTarget target, json_t *patch, Error *error);

/* The status of the last reply, or 0 if none came. */
long kube_last_status(const KubeClient *client);
