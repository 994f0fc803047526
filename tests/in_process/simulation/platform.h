/* What the program is given in place of its machine: a clock, randomness and a transport. Its own
 * retries, rate limit and Kubernetes client run on top of them, and nothing is sent anywhere. */
#pragma once

#include "http/platform.h"

extern const Clock SIM_CLOCK;
extern const Platform SIM_PLATFORM;

/* Call once. Points $KUBECONFIG at the simulated cluster, and captures the program's warnings. */
void platform_setup(void);

/* Traces the warnings since the last call. Call it before time passes, or the program crashes. */
void platform_trace_warnings(void);
