# make month           writes build/month.db, the record of a simulated cluster, unless it is there
# make bench-history   times what reads that record. See docs/internals/performance.md.

MONTH_DB ?= build/month.db
MONTH_DAYS ?= 30
MONTH_NODES ?= 200

.PHONY: month bench-history

$(MONTH_DB): | build/plimsoll
	$(PYTHON) tools/bench/month.py build/month --hours $$((24 * $(MONTH_DAYS))) --nodes $(MONTH_NODES)
	build/plimsoll simulate --from build/month/cluster.json --workload build/month/workload.csv \
	    --now 2026-03-02T00:00:00Z --for $(MONTH_DAYS)d --balance-similar-node-groups --out $@

month: $(MONTH_DB)

bench-history: build/plimsoll $(MONTH_DB)
	$(PYTHON) tools/bench/history.py build/plimsoll $(MONTH_DB) $(BENCH_FLAGS)
