/* A service account's key file, and the signed assertion (RFC 7523) that it exchanges for a token.
 */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct ServiceAccount ServiceAccount;

/* No error quotes the file. */
ServiceAccount *service_account_load(const char *path, Error *error);
void service_account_free(ServiceAccount *account);

const char *service_account_token_url(const ServiceAccount *account);

/* The form to post to that URL, valid for an hour from `now`. */
const char *service_account_grant(const ServiceAccount *account, int64_t now, Arena *arena,
                                  Error *error);
