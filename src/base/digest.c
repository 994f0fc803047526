#include "base/digest.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

/* Reused, since setting them up costs more than a digest does. */
static _Thread_local EVP_MD *sha256;
static _Thread_local EVP_MD_CTX *context;

void digest_release(void) {
    EVP_MD_CTX_free(context);
    EVP_MD_free(sha256);
    sha256 = NULL;
    context = NULL;
}

Digest digest_of_bytes(const void *bytes, size_t length) {
    if (!sha256) {
        sha256 = memory_require(EVP_MD_fetch(NULL, "SHA256", NULL));
        context = memory_require(EVP_MD_CTX_new());
    }
    Digest digest;
    if (!EVP_DigestInit_ex(context, sha256, NULL) || !EVP_DigestUpdate(context, bytes, length) ||
        !EVP_DigestFinal_ex(context, digest.bytes, NULL))
        memory_exhausted();
    return digest;
}

Digest digest_of(const char *text) {
    return digest_of_bytes(text, strlen(text));
}

bool digest_equal(Digest a, Digest b) {
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

int64_t digest_short(Digest digest) {
    uint64_t value = 0;
    for (size_t i = 0; i < sizeof value; i++)
        value = value << 8 | digest.bytes[i];
    return (int64_t)(value >> 1);
}

const char *digest_hex(Arena *arena, Digest digest) {
    char *hex = arena_alloc(arena, 2 * sizeof digest.bytes + 1, 1);
    for (size_t i = 0; i < sizeof digest.bytes; i++)
        snprintf(hex + 2 * i, sizeof "ff", "%02x", digest.bytes[i]);
    return hex;
}

bool digest_parse_hex(const char *hex, Digest *digest) {
    size_t length;
    return OPENSSL_hexstr2buf_ex(digest->bytes, sizeof digest->bytes, &length, hex, '\0') &&
           length == sizeof digest->bytes;
}
