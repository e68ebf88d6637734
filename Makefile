export CGO_ENABLED := 0
# As a release is built, so that the tests of one compile nothing twice.
export GOFLAGS += -trimpath
GOLANGCI_LINT ?= $(firstword $(wildcard .tools/lint/bin/golangci-lint) golangci-lint)
PYTHON_TOOLS := .tools/python/bin

.PHONY: build run test test-full test-lens lens-tools fuzz test-slurm race lint lint-python cross dist vuln guest check-guest python-image bench

build:
	go build -trimpath -o mirrorbox ./cmd/mirrorbox

# Finds or installs Ollama and a model, and runs a short evaluation. Takes MODEL=NAME.
run: build
	@MODEL='$(MODEL)' sh scripts/first-run.sh

# A test whose real part is missing is skipped, and the reasons are listed last.
test:
	@skips=$$(mktemp); MIRRORBOX_SKIPS=$$skips go test -timeout 30m ./...; status=$$?; \
		sort -u "$$skips"; rm -f "$$skips"; exit $$status

# Adds the whole grid on both runtimes, every shell case in the guest, and Python.
test-full: cross lens-tools
	MIRRORBOX_TEST_FULL=1 go test -timeout 90m ./...

# The part of test-full that compares the lens with transformers, with its figures.
test-lens: lens-tools
	CI=true MIRRORBOX_TEST_FULL=1 go test -count=1 -timeout 30m -v -run Transformers ./internal/llama

lens-tools:
	@sh scripts/install-llama.sh >/dev/null
	@sh scripts/install-transformers.sh

# Needs root, and Debian's slurm-wlm and munge. It starts a cluster of its own.
test-slurm:
	CI=true MIRRORBOX_TEST_SLURM=1 go test -count=1 -timeout 20m -v -run Slurm ./cmd/mirrorbox

# Fuzzes each target whose name matches FUZZ, in turn. `make test` runs their seeds.
FUZZ ?= .
FUZZTIME ?= 30s
FUZZWORKERS ?= 1
fuzz:
	@targets=$$(git grep -Eo '^func Fuzz[A-Za-z0-9_]+' -- '*_test.go' | sed 's/:func /:/' | grep -E ':.*($(FUZZ))') || \
		{ echo 'no fuzz target matches $(FUZZ)' >&2; exit 2; }; \
	for target in $$targets; do \
		echo "$$target"; \
		go test "./$$(dirname "$${target%:*}")" -run '^$$' -fuzz "^$${target#*:}\$$" \
			-fuzztime $(FUZZTIME) -fuzzminimizetime 200x -parallel $(FUZZWORKERS) || exit; \
	done

# The guest has one thread, so only the host's packages can race.
race:
	CGO_ENABLED=1 go test -race -short -timeout 30m ./agent ./agent/ollama ./internal/... ./tasks ./wasm/internal/...
	CGO_ENABLED=1 go test -race -timeout 30m -run 'Conformance/(exec|host_commands|isolation|close)' ./wasm ./runtime/container

lint: lint-python
	@test -z "$$(git ls-files '*.go' | xargs gofmt -l | tee -a /dev/stderr)"
	go mod tidy -diff
	go vet ./...
	GOOS=wasip1 GOARCH=wasm go vet ./wasm/guest
	$(GOLANGCI_LINT) run --timeout 30m

# Tests need no annotations. Each script stands alone, and two may share a name.
lint-python:
	@sh scripts/install-python-tools.sh
	git ls-files -z '*.py' | xargs -0 $(PYTHON_TOOLS)/ruff check
	git ls-files -z '*.py' | xargs -0 $(PYTHON_TOOLS)/ruff format --check
	for file in $$(git ls-files '*.py' | grep -Ev '(^|/)(testdata/|test_[^/]*$$)|_test\.py$$'); do \
		$(PYTHON_TOOLS)/mypy "$$file" || exit; \
	done

cross:
	for target in darwin/arm64 windows/amd64 linux/arm64; do \
		GOOS=$${target%/*} GOARCH=$${target#*/} go build -o /dev/null ./cmd/mirrorbox || exit; \
	done

# Writes the release files into dist/. Takes PLATFORMS='OS/ARCH ...'.
dist:
	go run ./scripts/dist $(PLATFORMS)

# Needs the Go vulnerability database: the public one, or VULNDB=file:///DIR.
VULNDB ?= https://vuln.go.dev
vuln:
	go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 -db '$(VULNDB)' ./cmd/mirrorbox

# Rebuilds wasm/guest.wasm.zst, which is committed so that `go build` is enough.
guest:
	sh scripts/build-guest.sh

check-guest:
	sh scripts/build-guest.sh --check

python-image: build
	sh scripts/build-python.sh .tools/python.oci.tar
	./mirrorbox images import .tools/python.oci.tar

bench: build
	go test -p 1 -run '^$$' -bench . ./wasm ./runtime/container
	@sh scripts/install-python-tools.sh
	go test -v -timeout 60m -run '^$$' -bench . -benchtime 1x ./internal/bench
