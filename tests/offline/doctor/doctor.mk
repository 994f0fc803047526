TEST_PROGRAMS += build/pretend_statfs.so

build/pretend_statfs.so: tests/offline/doctor/pretend_statfs.c
	$(CC) $(LANGUAGE) $(WARNINGS) -shared -fPIC -o $@ $<
