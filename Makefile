# Each job checks for the packages it needs and installs them; POOLBENCH_NO_APT=1 only lists them.

PRESET ?= standard
PARTS ?= quiet pairs presets explain gate
BUDGET ?= 5min
SOAK_SECONDS ?= 600
# The release whose forks `make race` must beat.
EARLIER ?= c4a6d0e
ARGS ?=

BUILD := build/release
POOLBENCH := $(BUILD)/poolbench
LAB := $(BUILD)/tools/poolbench_lab

# $(call build,PACKAGES,TARGETS,CMAKE FLAGS)
define build
	@scripts/setup.sh $(1)
	@cmake --preset release --log-level=WARNING $(3) >/dev/null
	@cmake --build $(BUILD) --target $(2)
endef

.PHONY: help build bench test test-aarch64 validate validate-traces race soak calibrate regress reference clean
.NOTPARALLEL:

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

build: ## Build the command, as build/release/poolbench
	$(call build,bench,poolbench)

bench: build ## Sweep and draw into results/latest; PRESET=quick|standard|full, ARGS=more flags
	@scripts/move-aside.sh results/latest
	$(POOLBENCH) run --preset $(PRESET) --out results/latest $(ARGS)

test: ## Build and run every test
	$(call build,test,all stealing_soak,-DPOOLBENCH_TESTS=ON)
	ctest --test-dir $(BUILD) --output-on-failure -j 2
	POOLBENCH_BUILD=$(BUILD) "$$(scripts/python.sh matplotlib pytest selenium)" -m pytest -q tests

test-aarch64: ## Run the pools' tests cross-compiled for Arm, under emulation
	@scripts/setup.sh aarch64
	scripts/test-aarch64.sh

validate: ## Check the harness against queueing theory (2 minutes)
	$(call build,bench,poolbench_lab)
	$(LAB) validate
	$(LAB) validate-requests

validate-traces: ## Time the reading of traces, and check a recording against its replay (1 minute)
	$(call build,bench,poolbench_lab)
	$(LAB) read-speed
	$(LAB) validate-recorder

race: ## Race our pools against their peers and targets (20 minutes); EARLIER= skips a second build
	$(call build,bench,poolbench_lab stealing_footprint)
	@earlier=$(if $(EARLIER),$$(scripts/build-ref.sh "$(EARLIER)")); \
	  $(LAB) race $${earlier:+--earlier "$$earlier"} $(ARGS); raced=$$?; \
	  echo; $(BUILD)/tools/stealing_footprint && exit $$raced

soak: ## Stress the stealing pool and account for every task; SOAK_SECONDS=600
	$(call build,bench,stealing_soak)
	$(BUILD)/tools/stealing_soak $(SOAK_SECONDS)

calibrate: ## Measure how far answers can be trusted here; PARTS="quiet pairs presets explain gate", BUDGET=5min
	$(call build,bench,poolbench poolbench_lab)
	$(if $(filter quiet,$(PARTS)),$(LAB) calibrate-quiet)
	$(if $(filter pairs,$(PARTS)),$(LAB) calibrate-pairs)
	$(if $(filter presets,$(PARTS)),$(LAB) calibrate-presets --command $(POOLBENCH))
	$(if $(filter explain,$(PARTS)),$(LAB) calibrate-explain)
	$(if $(filter gate,$(PARTS)),$(LAB) calibrate-gate --budget $(BUDGET) $(ARGS))

regress: build ## Gate the working tree against BASE=<git ref>, into results/regress
	@baseline=$$(scripts/build-ref.sh "$$BASE") && scripts/move-aside.sh results/regress && \
	  $(POOLBENCH) compare --baseline "$$baseline" --candidate $(POOLBENCH) \
	    --out results/regress $(ARGS)

reference: build ## Refresh results/reference, which the docs quote
	scripts/reference.sh $(POOLBENCH)

clean: ## Remove the builds; results stay
	rm -rf build
