/* What lies between the program and the server, and what goes wrong there. */
#pragma once

#include "server.h"

typedef enum {
    DELIVERY_WHOLE,
    DELIVERY_CUT, /* the reply's status and a part of its body came */
    DELIVERY_NONE,
} Delivery;

/* Time passes meanwhile. The reply's body is the caller's to free. */
Delivery network_exchange(const char *method, const char *path, const char *body, ApiReply *reply);

void network_deliver_late_writes(void);
bool network_has_late_writes(void);
