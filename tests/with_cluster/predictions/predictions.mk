# make predictions COST_CASES=FOLDER VM_TRACE=FILE   checks `simulate` against runs on a real scheduler
#
# See docs/internals/testing.md.

.PHONY: predictions

predictions:
	$(if $(and $(COST_CASES),$(VM_TRACE)),,$(error give COST_CASES, a folder of cases, and \
	    VM_TRACE, a CSV file of virtual machines))
	@tools/install-packages build test
	@$(MAKE) $(JOBS) --silent servers build/plimsoll
	PLIMSOLL_COST_CASES='$(COST_CASES)' PLIMSOLL_VM_TRACE='$(VM_TRACE)' \
	    $(PYTHON) -m pytest tests/with_cluster/predictions -s $(PYTEST_FLAGS)
