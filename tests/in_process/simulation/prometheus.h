/* A Prometheus in which each workload has always had one pod, whose use never changed. */
#pragma once

#include "server.h"

#define PROMETHEUS_URL "https://prometheus.invalid"

void prometheus_answer(const char *form, ApiReply *reply);
