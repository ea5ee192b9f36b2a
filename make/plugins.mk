.PHONY: test-plugins test-minilm test-audit minilm bench-models

MINILM_VENV := $(CACHE)/minilm-venv
MINILM := $(MINILM_VENV)/bin/engine-plugin-minilm
WITH_ENGINE := ENGINE_BINARY=$(CURDIR)/bin/engine

# Needs Python 3.11 or later. Downloads 90 MB of weights from Hugging Face once.
minilm:
	@[ -x $(MINILM_VENV)/bin/pip ] || python3 -m venv $(MINILM_VENV)
	@$(MINILM_VENV)/bin/pip install --quiet --editable 'examples/plugins/minilm[dev]'
	@$(MINILM) download >&2

test-minilm: build minilm
	cd examples/plugins/minilm && export PATH="$(MINILM_VENV)/bin:$$PATH" && ruff format --check && ruff check && mypy && pytest -q
	bin/engine plugins check $(MINILM)

test-audit: build browser
	cd examples/plugins/audit && golangci-lint run --allow-parallel-runners && $(WITH_ENGINE) go test -count=1 ./...
	go build -C examples/plugins/audit -o $(CURDIR)/bin/engine-plugin-audit
	bin/engine plugins check bin/engine-plugin-audit

test-plugins: test-minilm test-audit
	$(WITH_ENGINE) MINILM=$(MINILM) examples/plugins/try-installed

# Needs ollama on PATH, and ENGINE_TESTDATA as docs/accuracy.md describes it.
bench-models: build minilm
	@$(WITH_ENGINE) MINILM=$(MINILM) scripts/with-ollama go run ./scripts/benchmodels
