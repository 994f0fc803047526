#include "base/digest.h"

#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

struct DigestStream {
    EVP_MD *sha256;
    EVP_MD_CTX *context;
};

static void restart(DigestStream *stream) {
    if (!EVP_DigestInit_ex(stream->context, stream->sha256, NULL))
        memory_exhausted();
}

DigestStream *digest_stream_open(void) {
    DigestStream *stream = memory_alloc(sizeof *stream);
    stream->sha256 = memory_require(EVP_MD_fetch(NULL, "SHA256", NULL));
    stream->context = memory_require(EVP_MD_CTX_new());
    restart(stream);
    return stream;
}

void digest_stream_add(DigestStream *stream, const void *bytes, size_t length) {
    if (!EVP_DigestUpdate(stream->context, bytes, length))
        memory_exhausted();
}

Digest digest_stream_end(DigestStream *stream) {
    Digest digest;
    if (!EVP_DigestFinal_ex(stream->context, digest.bytes, NULL))
        memory_exhausted();
    restart(stream);
    return digest;
}

void digest_stream_close(DigestStream *stream) {
    if (!stream)
        return;
    EVP_MD_CTX_free(stream->context);
    EVP_MD_free(stream->sha256);
    free(stream);
}

/* Reused, since setting it up costs more than a digest does. */
static _Thread_local DigestStream *thread_stream;

void digest_release(void) {
    digest_stream_close(thread_stream);
    thread_stream = NULL;
}

Digest digest_of_bytes(const void *bytes, size_t length) {
    if (!thread_stream)
        thread_stream = digest_stream_open();
    digest_stream_add(thread_stream, bytes, length);
    return digest_stream_end(thread_stream);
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
