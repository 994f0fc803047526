#include "base/random.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/log_output.h"

static uint64_t random_bits(int count) {
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) != 0)
        log_fatal("could not get random bytes");
    return bits >> (64 - count);
}

int64_t random_integer(void) {
    return (int64_t)random_bits(53);
}

const char *random_uuid(Arena *arena) {
    return arena_format(arena,
                        "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
                        random_bits(32), random_bits(16), random_bits(12), 0x8000 | random_bits(14),
                        random_bits(48));
}
