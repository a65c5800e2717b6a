PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/.installed ## Take the example shop from nothing to Ready over gRPC
	$(BIN)/python examples/demo.py

test: $(VENV)/.installed-test ## Run every test that needs no cluster
	$(BIN)/python -m pytest --ignore=tests/cluster --numprocesses=auto --maxprocesses=8 --dist=loadfile --quiet

.PHONY: test-cluster cluster-proofs cluster-others test-flux
PROOFS := tests/cluster/proofs tests/cluster/day_two
FLUX := tests/cluster/gitops/test_flux.py tests/cluster/gitops/test_guards.py

test-cluster: $(VENV)/.installed-test $(VENV)/.installed-cluster ## Run real Crossplane; ARGS go to pytest
	.ci/tools
ifdef ARGS
	VENV=$(VENV) tests/cluster/run $(ARGS)
else
	$(MAKE) --jobs=2 --keep-going --output-sync --no-print-directory cluster-proofs cluster-others
endif

# Two halves, each in a network of its own, because both spend much of their time waiting.
cluster-proofs:
	VENV=$(VENV) tests/cluster/run --durations=5 $(PROOFS)

cluster-others:
	VENV=$(VENV) tests/cluster/run --durations=15 $(PROOFS:%=--ignore=%) $(FLUX:%=--ignore=%)

# Apart, because building Flux as well would take a new machine past an hour.
test-flux: $(VENV)/.installed-test $(VENV)/.installed-cluster ## Run real Flux, and hold check to what the engines delete
	.ci/tools ip etcd kubernetes kubectl helm kustomize redis crossplane-core argocd flux
	VENV=$(VENV) tests/cluster/run $(FLUX) $(ARGS)

.PHONY: bench-cluster

bench-cluster: $(VENV)/.installed-test $(VENV)/.installed-cluster ## Measure CLAIMS (100) claims on real Crossplane
	.ci/tools ip etcd kubernetes crossplane-core kube-state-metrics
	VENV=$(VENV) tests/cluster/run benchmarks/scale.py --quiet --capture=no

lint: $(VENV)/.installed-lint $(VENV)/.installed-test ## Run ruff, mypy and the import contracts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.PHONY: generate xpkg

generate: $(VENV)/.installed ## Rewrite the XRDs, Compositions and reference pages from the models
	$(BIN)/python -m package.generate

xpkg: ## Build both packages into dist/, with Docker or BUILDER=buildah
	package/build.sh

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[$*]'
	touch $@

.PHONY: bench bench-plan bench-peer

bench: $(VENV)/.installed ## Measure the function; ARGS='--peer HOST:PORT' runs another one beside it
	$(BIN)/python -m benchmarks.speed $(ARGS)

bench-plan: $(VENV)/.installed ## Measure holdfast plan on up to 5,000 claims; ARGS='--sizes 200,1000' is quicker
	$(BIN)/python -m benchmarks.plan $(ARGS)

# In a network that has only loopback, because that function serves its metrics on every interface.
bench-peer: $(VENV)/.installed ## Measure the function beside function-patch-and-transform
	.ci/tools function-patch-and-transform
	PATH="$${HOLDFAST_TOOLS:-$$HOME/.cache/holdfast-tools}/bin:$$PATH:/usr/sbin" unshare --map-root-user --net sh -c \
	  'ip link set lo up && exec $(BIN)/python -m benchmarks.speed --peer-program function-patch-and-transform $(ARGS)'
