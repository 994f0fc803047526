# make fuzz   runs libFuzzer on each target in turn. See docs/internals/testing.md.

FUZZ_TARGETS ?= $(notdir $(wildcard tests/in_process/fuzz/inputs/*))
FUZZ_SECONDS ?= 600

FUZZ_SOURCES := $(filter-out %/cli/main.c,$(SOURCES)) \
                $(filter-out %/driver.c,$(sort $(wildcard tests/in_process/fuzz/*.c)))
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=build/fuzz/%.o)

# No path that an input names is ever opened.
FUZZ_LINKING := -Wl,--wrap=buffer_read_file

TEST_PROGRAMS += build/sanitized/fuzz_driver

.PHONY: fuzz

build/sanitized/fuzz_driver: $(FUZZ_SOURCES:%.c=build/sanitized/%.o) build/sanitized/tests/in_process/fuzz/driver.o
	$(CC) $(SANITIZERS) $(FUZZ_LINKING) -o $@ $^ $(LIBS)

# GCC defines __SANITIZE_ADDRESS__ by itself. It keeps the arenas from hiding an overrun.
build/fuzz/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	clang $(LANGUAGE) $(SANITIZERS) -fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__ -MMD -MP -c -o $@ $<

build/fuzz/fuzzer: $(FUZZ_OBJECTS)
	clang $(SANITIZERS) -fsanitize=fuzzer $(FUZZ_LINKING) -o $@ $^ $(LIBS)

fuzz:
	@tools/install-packages build fuzz
	@$(MAKE) $(JOBS) --silent build/fuzz/fuzzer
	@tools/fuzz build/fuzz/fuzzer $(FUZZ_SECONDS) $(FUZZ_TARGETS)

-include $(FUZZ_OBJECTS:.o=.d)
