/* What the program's own HTTP servers share: a listening socket, and plain replies. */
#pragma once

#include <microhttpd.h>
#include <netdb.h>

#include "base/error.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4"

typedef struct {
    int socket;                                 /* negative if there is none */
    char address[NI_MAXHOST], port[NI_MAXSERV]; /* as bound */
} Listener;

/* Port 0 takes any that is free. A malformed host is ERROR_INPUT. */
bool listener_open(Listener *listener, const char *host, uint16_t port, Error *error);
void listener_close(Listener *listener);

enum MHD_Result listener_respond(struct MHD_Connection *connection, unsigned status,
                                 const char *type, const char *body);
enum MHD_Result listener_respond_line(struct MHD_Connection *connection, unsigned status,
                                      const char *line);
