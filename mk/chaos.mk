.PHONY: chaos full-disk

# Several seeds, as in SEED="1 2 3", run one after the other with FAULTS each.
SEED ?= 1
FAULTS ?= 50

chaos: ## Break a cluster under load and check the guarantees (SEED, FAULTS)
	for seed in $(SEED); do \
		go test -tags chaos -count=1 -timeout=0 -v -run '^TestChaos$$' ./$(SERVER)/test/chaos -args -seed=$$seed -faults=$(FAULTS) || exit; \
	done

full-disk: ## Fill a small disk under a running server (Linux, as root)
	unshare --mount go test -tags chaos -count=1 -v -run '^TestFullDisk$$' ./$(SERVER)/test/limits
