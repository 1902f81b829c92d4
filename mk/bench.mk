# make bench ONLY=send,fanout BENCH_FLAGS='-duration 10s'

.PHONY: bench
bench: build ## Measure bin/bothy under load (ONLY=scenarios, BENCH_FLAGS=-help)
	go build -buildvcs=false -o bin/bench ./$(SERVER)/test/bench
	bin/bench -bothy bin/bothy -only '$(ONLY)' $(BENCH_FLAGS)
