# make failures   fails allocations, SQLite calls and disk calls in turn, in each command
# make crashes    kills passes and injects faults on a real control plane; kills migrations and prunes
#
# These are the long forms of what `make test` samples. SEED chooses another sample.

FAILURES ?= 150
KILLS ?= 500
SEED ?= 1

TEST_PROGRAMS += build/fault_injector.so

.PHONY: failures crashes faults-programs

build/fault_injector.so: tests/with_cluster/faults/fault_injector.c Makefile | build/packages-checked
	$(CC) $(LANGUAGE) $(WARNINGS) -O1 -g -shared -fPIC -o $@ $<

faults-programs:
	@tools/install-packages build test
	@$(MAKE) $(JOBS) --silent build/plimsoll build/sanitized/plimsoll build/fault_injector.so

failures: faults-programs
	PLIMSOLL_FAULTS=$(FAILURES) PLIMSOLL_SEED=$(SEED) \
	    $(PYTHON) -m pytest -s tests/with_cluster/faults/test_failing_calls.py $(PYTEST_FLAGS)

crashes: faults-programs servers
	PLIMSOLL_FAULTS=$(KILLS) PLIMSOLL_SEED=$(SEED) \
	    $(PYTHON) -m pytest -s tests/with_cluster/faults/test_kills.py tests/with_cluster/faults/test_live.py $(PYTEST_FLAGS)
