# make month           writes build/month.db, the record of a simulated cluster, unless it is there
# make bench-history   times the commands and reports that read it

MONTH_DB ?= build/month.db
MONTH_DAYS ?= 30
MONTH_NODES ?= 200

MONTH_OBJECTS := $(patsubst %.c,build/release/%.o,$(sort $(wildcard tools/month/*.c)) tests/in_process/simulation/template.c)

TEST_PROGRAMS += build/generate-month

.PHONY: month bench-history

build/generate-month: $(MONTH_OBJECTS) $(filter-out %/cli/main.o,$(RELEASE_OBJECTS))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# Written under another name, so that a month that was cut short is never taken for a whole one.
$(MONTH_DB): | build/generate-month
	@rm -f $@.part $@.part-wal $@.part-shm
	build/generate-month $@.part $$((24 * $(MONTH_DAYS))) $(MONTH_NODES)
	@for suffix in -wal -shm ""; do mv $@.part$$suffix $@$$suffix; done

month: $(MONTH_DB)

bench-history: build/plimsoll $(MONTH_DB)
	$(PYTHON) tools/month/time_history.py build/plimsoll $(MONTH_DB) $(BENCH_FLAGS)

-include $(MONTH_OBJECTS:.o=.d)
