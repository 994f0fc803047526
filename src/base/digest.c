#include "base/digest.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

Digest digest_of(const char *text) {
    static EVP_MD *sha256; /* to look it up each time would cost more than the digest */
    if (!sha256)
        sha256 = memory_require(EVP_MD_fetch(NULL, "SHA256", NULL));
    Digest digest;
    if (!EVP_Digest(text, strlen(text), digest.bytes, NULL, sha256, NULL))
        memory_exhausted();
    return digest;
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
