/* The network between the program and the API server, with its faults. */
#pragma once

#include "http/platform.h"
#include "server.h"

/* Time passes meanwhile. The reply's body is the caller's to free. */
HttpDelivery network_exchange(const char *method, const char *path, const char *body,
                              ApiReply *reply);

void network_deliver_late_writes(void);
bool network_has_late_writes(void);
