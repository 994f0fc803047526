# make limits   the long form of tests/offline/limits, with its figures. See docs/limits.md.

.PHONY: limits

limits:
	@tools/install-packages build test limits
	@$(MAKE) $(JOBS) --silent build/plimsoll
	PLIMSOLL_LIMITS=full $(PYTHON) -m pytest tests/offline/limits -s $(PYTEST_FLAGS)
