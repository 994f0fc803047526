#include "rightsize/webhook/certificate.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/digest.h"
#include "base/log.h"

enum {
    LONGEST_CHAIN = 16
};

/* A pair that has been replaced is kept, since a handshake under way may still sign with it. */
typedef struct Pair {
    gnutls_pcert_st chain[LONGEST_CHAIN];
    unsigned length;
    gnutls_privkey_t key;
    struct Pair *older;
} Pair;

static struct {
    const char *folder;
    Pair *newest;
    Digest last_tried;
} served;

static gnutls_datum_t datum_of(const Buffer *file) {
    return (gnutls_datum_t){(unsigned char *)buffer_text(file), (unsigned)file->length};
}

/* Unlike the imports below, this also checks that the key is the certificate's. */
static int check_pair(const gnutls_datum_t *chain, const gnutls_datum_t *key) {
    gnutls_certificate_credentials_t trial;
    if (gnutls_certificate_allocate_credentials(&trial) < 0)
        memory_exhausted();
    int code = gnutls_certificate_set_x509_key_mem(trial, chain, key, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(trial);
    return code;
}

static bool load_pair(gnutls_datum_t chain, gnutls_datum_t key, Error *error) {
    Pair *pair = memory_zeroed(sizeof *pair);
    *pair = (Pair){.length = LONGEST_CHAIN, .older = served.newest};
    if (gnutls_privkey_init(&pair->key) < 0)
        memory_exhausted();
    int code = check_pair(&chain, &key);
    if (code >= 0)
        code = gnutls_privkey_import_x509_raw(pair->key, &key, GNUTLS_X509_FMT_PEM, NULL, 0);
    if (code >= 0)
        code = gnutls_pcert_list_import_x509_raw(pair->chain, &pair->length, &chain,
                                                 GNUTLS_X509_FMT_PEM, 0);
    if (code >= 0) {
        served.newest = pair;
        return true;
    }
    gnutls_privkey_deinit(pair->key);
    free(pair);
    return error_input(error, "tls.crt and tls.key in %s are not a usable pair: %s", served.folder,
                       gnutls_strerror(code));
}

/* Fails only the first time that it finds the files in a bad state. */
static bool reload(Error *error) {
    Arena scratch = {0};
    Buffer chain = {0}, key = {0};
    bool ok =
        buffer_read_file(&chain, arena_format(&scratch, "%s/tls.crt", served.folder), error) &&
        buffer_read_file(&key, arena_format(&scratch, "%s/tls.key", served.folder), error);
    const Digest digest =
        digest_of(arena_format(&scratch, "%s%s", buffer_text(&chain), buffer_text(&key)));
    if (digest_equal(digest, served.last_tried))
        ok = true;
    else if (ok)
        ok = load_pair(datum_of(&chain), datum_of(&key), error);
    served.last_tried = digest;
    buffer_free(&chain);
    buffer_free(&key);
    arena_free(&scratch);
    return ok;
}

bool certificate_open(const char *folder, Error *error) {
    served.folder = folder;
    return reload(error);
}

void certificate_close(void) {
    while (served.newest) {
        Pair *pair = served.newest;
        served.newest = pair->older;
        for (unsigned i = 0; i < pair->length; i++)
            gnutls_pcert_deinit(&pair->chain[i]);
        gnutls_privkey_deinit(pair->key);
        free(pair);
    }
}

int certificate_for_handshake(gnutls_session_t session, const gnutls_datum_t *authorities,
                              int authority_count, const gnutls_pk_algorithm_t *algorithms,
                              int algorithm_count, gnutls_pcert_st **chain, unsigned *length,
                              gnutls_privkey_t *key) {
    Error error;
    if (!reload(&error))
        log_warning("still serving the previous certificate: %s", error.message);
    *chain = served.newest->chain;
    *length = served.newest->length;
    *key = served.newest->key;
    return 0;
}
