TEST_PROGRAMS += build/pretend_time.so

build/pretend_time.so: tests/record/pretend_time.c
	$(CC) $(LANGUAGE) $(WARNINGS) -shared -fPIC -o $@ $<
