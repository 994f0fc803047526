# make simulate   runs SEEDS seeds of the simulation, from FIRST, and some of them more closely
# make mutate     breaks a copy of the program in each listed way, and expects it to be caught

SEEDS ?= 10000
FIRST ?= 1
CORES ?= $(shell nproc)

SIMULATION_SOURCES := $(sort $(wildcard tests/in_process/simulation/*.c tests/in_process/simulation/*/*.c))

TEST_PROGRAMS += build/simulate

.PHONY: simulate mutate

build/simulate: $(SIMULATION_SOURCES:%.c=build/release/%.o) $(filter-out %/cli/main.o,$(RELEASE_OBJECTS))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

build/sanitized/simulate: $(SIMULATION_SOURCES:%.c=build/sanitized/%.o) \
                          $(filter-out %/cli/main.o,$(SANITIZED_OBJECTS))
	$(CC) $(SANITIZERS) -o $@ $^ $(LIBS)

simulate:
	@$(MAKE) $(JOBS) --silent build/simulate build/sanitized/simulate
	build/simulate --jobs=$(CORES) $(FIRST) $(SEEDS)
	build/simulate --jobs=$(CORES) --audit-each-pass $(FIRST) $$((($(SEEDS) + 9) / 10))
	build/sanitized/simulate --jobs=$(CORES) $(FIRST) $$((($(SEEDS) + 499) / 500))

mutate:
	@$(MAKE) $(JOBS) --silent build/simulate
	$(PYTHON) tests/in_process/simulation/mutate.py build/mutant $(SEEDS) '$(MUTANTS)'

-include $(SIMULATION_SOURCES:%.c=build/release/%.d) $(SIMULATION_SOURCES:%.c=build/sanitized/%.d)
