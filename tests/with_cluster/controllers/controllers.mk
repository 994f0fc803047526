# make controllers MANAGER=FILE MANAGER_CONFIG=FOLDER   runs against Cluster API's own controllers
#
# See docs/internals/testing.md. The manager's webhooks listen on every interface, so all of the
# suite runs in a network namespace that has only loopback.

.PHONY: controllers

controllers:
	$(if $(and $(MANAGER),$(MANAGER_CONFIG)),,$(error give MANAGER, the path of Cluster API's \
	    manager, and MANAGER_CONFIG, the folder config of its source))
	@tools/install-packages build test controllers
	@$(MAKE) $(JOBS) --silent servers build/plimsoll build/sanitized/plimsoll
	PLIMSOLL_MANAGER='$(MANAGER)' PLIMSOLL_MANAGER_CONFIG='$(MANAGER_CONFIG)' \
	    unshare --map-root-user --net sh -ec 'ip link set lo up; exec "$$@"' - \
	    $(PYTHON) -m pytest tests/with_cluster/controllers $(PYTEST_FLAGS)
