TEST_PROGRAMS += build/shifted_clock.so

build/shifted_clock.so: tests/support/shifted_clock.c
	$(CC) $(LANGUAGE) $(WARNINGS) -shared -fPIC -o $@ $<
