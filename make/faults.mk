.PHONY: test-faults test-soak test-jaeger fuzz

# Picks the points at which faults strike; 0 picks a new seed.
export FAULT_SEED ?= 1

# Needs Linux with user namespaces.
test-faults: browser
	cd test/faults && ENGINE_TEST_FAULTS=1 go test -count=1 -parallel 100 -timeout 20m

# Needs Linux.
test-soak: browser
	ENGINE_TEST_SOAK=1 go test -count=1 -timeout 20m -v ./test/soak

# Needs jaeger (version 2) on PATH.
test-jaeger:
	scripts/with-jaeger go test -count=1 -v -run Jaeger ./cmd/engine

FUZZ_RUNS ?= 3000

# Runs each fuzz target in turn. Go saves an input that fails in the package's testdata, where it becomes a seed.
fuzz:
	@grep -rHoI --include='*_test.go' '^func Fuzz[A-Za-z]*' . | sort | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		out=$$(go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_RUNS)x -fuzzminimizetime 20x "$${file%/*}" 2>&1) || { echo "$$out"; exit 1; }; \
	done
