/* What the checks share. Each is a file, and doctor.c has their order. */
#pragma once

#include "doctor/doctor.h"
#include "provider/clusterapi/clusterapi.h"
#include "store/runs.h"

typedef enum {
    STATUS_OK,
    STATUS_WARNING, /* passes work, but something is lost or at risk */
    STATUS_PROBLEM, /* passes fail, or do not do their job */
    STATUS_UNCHECKED,
} Status;

typedef struct {
    const char *check;
    Status status;
    const char *subject, *detail, *mend;
} Remark;

/* A kind that a pass reads from the cluster that has the Machines. */
typedef struct {
    const char *api_group, *plural, *namespace;
} MachineKind;
typedef LIST(MachineKind) MachineKinds;

typedef struct {
    const DoctorOptions *options;
    Arena arena;
    json_t *remarks;

    Source source;
    ClusterApi *machines; /* the source's provider, or NULL on GCE */
    MachineKinds machine_kinds, template_kinds;
    const KubeClient *silent; /* one that has failed to answer a review, and is not asked again */

    Store store; /* a private copy of the file, or an empty one if a pass could not use that */
    RunHistory history;
} Checkup;

void checkup_add(Checkup *checkup, Remark remark);
#define checkup_say(checkup, ...) checkup_add(checkup, (Remark){__VA_ARGS__})
#define checkup_text(checkup, ...) arena_format(&(checkup)->arena, __VA_ARGS__)

/* Posts a review such as a SelfSubjectReview, which it takes, and returns the answer, owned. */
json_t *checkup_review(KubeClient *client, KubeTarget reviews, json_t *review, Error *error);

/* One that returns false has found that a trial pass could not read the cluster. */
void check_database(Checkup *checkup);
void check_metrics_file(Checkup *checkup);
void check_binding(Checkup *checkup);
bool check_cluster_credentials(Checkup *checkup);
bool check_provider_credentials(Checkup *checkup);
bool check_machine_kinds(Checkup *checkup);
bool check_permissions(Checkup *checkup);
void check_leases(Checkup *checkup);
void check_by_trial(Checkup *checkup);

/* These two follow the trial pass, which shows which templates the groups name. */
void check_template_kinds(Checkup *checkup);
void check_template_permissions(Checkup *checkup);

/* Against the Date of the client's last reply, which was asked for at `asked_at`. */
void check_clock_of_server(Checkup *checkup, const KubeClient *client, int64_t asked_at);
void check_clock_of_record(Checkup *checkup);
