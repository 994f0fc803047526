# make coverage   prints the line coverage of each folder of src, under the suites that need no server

COVERAGE_SUITES ?= tests/offline/scenarios/test_scenarios.py tests/offline/cases/test_cases.py tests/offline/record tests/offline/cli \
                   --ignore=tests/offline/cli/test_package.py
COVERAGE_SEEDS ?= 150

COVERED_OBJECTS := $(SOURCES:%.c=build/coverage/%.o)
COVERED_LIBRARY := $(filter-out %/cli/main.o,$(COVERED_OBJECTS))
COVERED_UNITS := $(UNITS:build/sanitized/%=build/coverage/%)

.PHONY: coverage

build/coverage/%.o: %.c Makefile | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) --coverage -MMD -MP -c -o $@ $<

build/coverage/plimsoll: $(COVERED_OBJECTS)
	$(CC) --coverage -o $@ $^ $(LIBS)

# The suites look for both forms of the program.
build/coverage/sanitized/plimsoll: build/coverage/plimsoll
	@mkdir -p $(@D)
	ln -f $< $@

build/coverage/test_%: build/release/tests/in_process/unit/test_%.o build/release/tests/in_process/unit/support.o $(COVERED_LIBRARY)
	$(CC) --coverage -o $@ $^ $(LIBS) -lcmocka

build/coverage/simulate: $(patsubst %.c,build/release/%.o,$(sort $(shell find tests/in_process/simulation -name '*.c'))) $(COVERED_LIBRARY)
	$(CC) --coverage -o $@ $^ $(LIBS)

coverage:
	@tools/install-packages build test coverage
	@$(MAKE) $(JOBS) --silent build/coverage/sanitized/plimsoll build/coverage/simulate $(COVERED_UNITS)
	@find build/coverage -name '*.gcda' -delete
	@for unit in $(COVERED_UNITS); do $$unit || exit 1; done
	build/coverage/simulate --jobs=$(CORES) --no-audit 1 $(COVERAGE_SEEDS) >/dev/null
	PLIMSOLL_BUILD=$(CURDIR)/build/coverage $(PYTHON) -m pytest $(COVERAGE_SUITES) \
	    --numprocesses=$(CORES) --dist=loadfile $(PYTEST_FLAGS)
	gcovr --filter src/ --txt build/coverage/missed.txt --json-summary build/coverage/summary.json \
	    build/coverage/src
	$(PYTHON) tools/coverage/by_folder.py build/coverage/summary.json

-include $(COVERED_OBJECTS:.o=.d) $(wildcard build/release/tests/in_process/unit/*.d)
