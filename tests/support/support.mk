# Libraries that tests preload into the program.
PRELOADS := build/service_account.so build/shifted_clock.so

TEST_PROGRAMS += $(PRELOADS)

$(PRELOADS): build/%.so: tests/support/%.c
	$(CC) $(LANGUAGE) $(WARNINGS) -shared -fPIC -o $@ $<
