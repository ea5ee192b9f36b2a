# GOFLAGS=-race make test turns the race detector on.
export GORACE := atexit_sleep_ms=0
# The seed of the property tests; 0 picks a new one.
export RAPID_SEED ?= 1

.PHONY: build bin/engine-worker test-fleet bin/shop demo test test-gitea test-dokuwiki test-mcp test-ollama test-builds lint bench bench-engine bench-fleet dist test-install reference proto browser

build:
	go build -o bin/engine ./cmd/engine

bin/engine-worker:
	go build -o $@ ./cmd/engine-worker

bin/shop:
	go build -o $@ ./examples/shop

demo: build bin/shop browser
	@bin/shop scripts/demo

test: browser
	go test -p 2 -timeout 20m ./...

# Needs gitea on PATH, or GITEA set to it.
test-gitea: browser
	scripts/with-gitea go test -count=1 -run Gitea . ./cmd/engine

# Needs Debian's dokuwiki and php-cli.
test-dokuwiki: browser
	scripts/with-dokuwiki go test -count=1 -run DokuWiki .

MCP_CLIENT = $(CACHE)/mcp-client-1.32.3

# Needs Node.js and npm.
test-mcp: browser
	[ -d $(MCP_CLIENT)/node_modules ] || npm install --silent --ignore-scripts --no-save --prefix $(MCP_CLIENT) @modelcontextprotocol/sdk@1.32.3
	MCP_CLIENT=$(MCP_CLIENT) go test -count=1 -run TypeScriptClient ./cmd/engine

# Needs ollama on PATH. Downloads a small model from Hugging Face once.
test-ollama: browser
	scripts/with-ollama go test -count=1 -timeout 40m -v -run Ollama .

# Needs temporal on PATH.
test-fleet: browser
	scripts/with-temporal go test -count=1 -timeout 20m ./cmd/engine-worker

# Writes a plugin with `engine plugins new`, and builds, tests and installs it.
test-builds:
	ENGINE_TEST_BUILDS=1 go test -count=1 -run WithTheGoTool ./cmd/engine

lint: lint-js
	golangci-lint run

# One table; docs/performance.md says what each part needs.
bench:
	@{ $(MAKE) -s bench-engine bench-browser; \
		if command -v temporal >/dev/null; then $(MAKE) -s bench-fleet; else echo "Skipping the fleet: temporal is not on PATH."; fi; \
		if command -v gitea >/dev/null; then $(MAKE) -s bench-replay; else echo "Skipping replay: gitea is not on PATH."; fi; } 2>&1 | scripts/benchtable

bench-engine: build browser
	PEERBENCH= ENGINE_BINARY=$(CURDIR)/bin/engine go test -p 1 -timeout 30m -run '^$$' -bench . . ./cmd/engine ./internal/interp ./internal/journal ./internal/pluginhost ./gate/...

bench-fleet: browser
	scripts/with-temporal go test -run '^$$' -bench . -benchtime 2x ./cmd/engine-worker

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

dist:
	scripts/dist $(PLATFORMS)

test-install: bin/shop browser
	scripts/dist $$(go env GOOS)/$$(go env GOARCH)
	bin/shop scripts/try-installed

reference:
	go test ./cmd/engine -run TheReference -update

# Needs protoc, protoc-gen-go and protoc-gen-go-grpc.
proto:
	protoc --go_out=paths=source_relative:. --go-grpc_out=paths=source_relative:. internal/wire/plugin.proto

browser:
	@scripts/need-browser

include make/*.mk
