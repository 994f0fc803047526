/* The annotations and labels that right-sizing reads and writes. */
#pragma once

/* On a pod, by its author: "false" leaves the pod as it is. The name is pod-scaler's. */
#define OPT_OUT_ANNOTATION "ci-workload-autoscaler.openshift.io/scale"

/* On a pod, by the webhook: what it found and made of it. Next, as a JSON Pointer has it. */
#define SIZED_ANNOTATION "plimsoll.io/right-sized"
#define SIZED_ANNOTATION_POINTER "/metadata/annotations/plimsoll.io~1right-sized"

/* On a namespace: the shipped webhook configuration selects it. */
#define OPT_IN_LABEL "plimsoll.io/right-sizing"
#define OPT_IN_VALUE "enabled"
