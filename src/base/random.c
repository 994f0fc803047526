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

static int64_t system_integer(void *context) {
    return (int64_t)random_bits(53);
}

static const char *system_uuid(void *context, Arena *arena) {
    return arena_format(arena,
                        "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
                        random_bits(32), random_bits(16), random_bits(12), 0x8000 | random_bits(14),
                        random_bits(48));
}

const Random SYSTEM_RANDOM = {system_integer, system_uuid};

int64_t random_integer(const Random *random) {
    return random->integer(random->context);
}

const char *random_uuid(const Random *random, Arena *arena) {
    return random->uuid(random->context, arena);
}
