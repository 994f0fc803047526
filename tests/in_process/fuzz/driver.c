/* A substitute for libFuzzer that needs no separate build:
 *
 *     PLIMSOLL_FUZZ_TARGET=NAME fuzz_driver MUTANTS WORDS FILE...
 *
 * runs each file, and then that many seeded mutants of them. WORDS is a libFuzzer dictionary. The
 * input that is being run is kept in ./input, to be looked at if it fails. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "fuzz.h"

typedef LIST(Bytes) Pieces;

static Arena arena;

/* The linker's name for the function that settings.c replaces. */
bool read_real_file(Buffer *buffer, const char *path,
                    Error *error) __asm__("__real_buffer_read_file");

static Bytes read_whole(const char *path) {
    Buffer file = {0};
    assert(read_real_file(&file, path, &(Error){0}));
    const Bytes bytes = {arena_copy_part(&arena, buffer_text(&file), file.length), file.length};
    buffer_free(&file);
    return bytes;
}

/* Each word is in quotes, and may have \\, \" and \xNN. */
static Pieces read_words(const char *path) {
    Pieces words = {0};
    const Texts lines = text_split(&arena, read_whole(path).start, '\n');
    FOR_EACH (const char *, line, lines) {
        if (**line != '"')
            continue;
        char *word = arena_copy(&arena, *line), *end = word;
        for (const char *at = *line + 1; at[1]; at++) {
            at += *at == '\\';
            bool is_code = at[-1] == '\\' && *at == 'x';
            *end++ = (char)(is_code ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
            at += is_code ? 2 : 0;
        }
        LIST_PUSH(&arena, words, (Bytes){word, (size_t)(end - word)});
    }
    return words;
}

static size_t below(size_t bound) {
    static unsigned short state[3] = {1, 2, 3};
    return bound ? (size_t)nrand48(state) % bound : 0;
}

static Bytes any_of(Pieces pieces) {
    assert(pieces.count);
    return pieces.items[below(pieces.count)];
}

/* Replaces a few bytes with nothing, a byte, a word, or a part of some input. */
static void mutate(Buffer *input, Pieces words, Pieces seeds) {
    const Bytes other = any_of(seeds);
    size_t from = below(other.length);
    const char byte = (char)below(256);
    Bytes choices[4] = {{""}, {&byte, 1}};
    choices[2] = any_of(words);
    choices[3] = (Bytes){other.start + from, below(MIN(other.length - from, 80) + 1)};
    const Bytes added = choices[below(COUNT_OF(choices))];

    size_t at = below(input->length + 1), left = input->length - at;
    size_t removed = below(2) ? added.length : below(4);
    removed = MIN(removed, left);
    Buffer changed = {0};
    buffer_append(&changed, buffer_text(input), at);
    buffer_append(&changed, added.start, added.length);
    buffer_append(&changed, buffer_text(input) + at + removed, left - removed);
    buffer_free(input);
    *input = changed;
}

static void run(int kept, Bytes input) {
    assert(pwrite(kept, input.start, input.length, 0) >= 0 &&
           ftruncate(kept, (off_t)input.length) == 0);
    uint8_t *exact = memcpy(memory_zeroed(input.length), input.start, input.length);
    LLVMFuzzerTestOneInput(exact, input.length);
    free(exact);
}

int main(int argc, char **argv) {
    int64_t mutants;
    assert(argc > 3 && text_to_integer(argv[1], &mutants));
    LLVMFuzzerInitialize(&argc, &argv);
    int kept = open("input", O_WRONLY | O_CREAT, 0644);
    const Pieces words = read_words(argv[2]);
    Pieces seeds = {0};
    for (int i = 3; i < argc; i++) {
        LIST_PUSH(&arena, seeds, read_whole(argv[i]));
        run(kept, seeds.items[seeds.count - 1]);
    }
    for (int64_t i = 0; i < mutants; i++) {
        const Bytes seed = any_of(seeds);
        Buffer input = {0};
        buffer_append(&input, seed.start, seed.length);
        for (size_t changes = 1 + below(3); changes; changes--)
            mutate(&input, words, seeds);
        run(kept, (Bytes){buffer_text(&input), input.length});
        buffer_free(&input);
    }
    printf("%" PRId64 " inputs\n", (int64_t)seeds.count + mutants);
    return 0;
}
