# make limits   the long form of these tests, with its figures. See docs/internals/performance.md.

.PHONY: limits

limits:
	@tools/install-packages build test limits
	@$(MAKE) $(JOBS) --silent build/plimsoll
	PLIMSOLL_LIMITS=full $(PYTHON) -m pytest tests/offline/limits -s $(PYTEST_FLAGS)
