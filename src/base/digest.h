/* SHA-256, for telling whether two things have the same content. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    unsigned char bytes[32];
} Digest;

Digest digest_of(const char *text);
Digest digest_of_bytes(const void *bytes, size_t length);
bool digest_equal(Digest a, Digest b);

/* The digest of bytes that come in pieces. digest_stream_end starts it again. */
typedef struct DigestStream DigestStream;
DigestStream *digest_stream_open(void);
void digest_stream_add(DigestStream *stream, const void *bytes, size_t length);
Digest digest_stream_end(DigestStream *stream);
void digest_stream_close(DigestStream *stream);

/* The first 63 bits: enough for an index, but not to prove that two contents are equal. */
int64_t digest_short(Digest digest);
const char *digest_hex(Arena *arena, Digest digest);
bool digest_parse_hex(const char *hex, Digest *digest);

/* Frees the OpenSSL context that the calling thread reuses between digests. */
void digest_release(void);
