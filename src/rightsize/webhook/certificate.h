/* The serving certificate: tls.crt and tls.key in one folder, read again for each handshake, so
 * that a renewal needs no restart. GnuTLS gives its callback no context, so there is one per
 * process. */
#pragma once

#include <gnutls/abstract.h>

#include "base/error.h"

/* The folder is borrowed. Call certificate_close even if this fails. */
bool certificate_open(const char *folder, Error *error);
void certificate_close(void);

/* While the files are not a usable pair, as in mid-renewal, it gives the last good one. */
gnutls_certificate_retrieve_function2 certificate_for_handshake;
