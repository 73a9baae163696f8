# Tests, benchmarks, fuzzers and linters.

SIM_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out tests/sim/sim_%,$(wildcard tests/sim/*.c)) \
	$(wildcard tests/support/*.c))
programs = $(patsubst %.c,$(BUILD)/%,$(wildcard $(1)))
UNIT_TESTS := $(call programs,tests/unit/test_*.c)
SIMULATORS := $(call programs,tests/sim/sim_*.c)
BENCHES := $(call programs,tests/bench/bench_*.c)
FUZZERS := $(call programs,tests/fuzz/fuzz_*.c)

export PLUMBLINE_BUILD := $(abspath $(BUILD))
export PLUMBLINE_MPIS ?= $(abspath build/mpis)
PYTEST := $(PYTHON) -m pytest $(PYTEST_FLAGS)
SYSTEM_TESTS ?= tests/system
FUZZ_SECONDS ?= 30

$(BUILD)/obj/tests/%.o: tests/%.c | libraries
	@mkdir -p $(@D)
	$(call show,CC) $(COMPILE) -Itests

$(BUILD)/libtests.a: $(SIM_OBJECTS)
	$(call show,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libtests.a $(LIBRARY)
	@mkdir -p $(@D)
	$(call show,LINK) $(LINK) $^ $(DAEMON_LIBS) $(if $(filter unit/%,$*),-lcmocka) \
		$(if $(filter fuzz/%,$*),-fsanitize=fuzzer)

# See tests/support/toy_cluster.h.
$(BUILD)/tests/unit/test_model $(BUILD)/tests/unit/test_incident_life: private LDFLAGS += \
	-Wl,--wrap=scheduler_of,--wrap=clock_unix_us,--wrap=clock_mono_us

node_modules/.package-lock.json: package-lock.json
	$(call show,NPM) npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

.PHONY: test test-programs test-unit test-system test-web test-cluster test-cluster-untimed \
	test-cluster-timed test-sanitize test-threads bench soak fuzz fuzzers lint

test-programs: all $(UNIT_TESTS) $(SIMULATORS)

test: test-programs node_modules/.package-lock.json ## run the unit, system and browser tests
	@$(MAKE) --no-print-directory -j3 --output-sync=target test-system test-web test-unit

# The judge's simulated months take too long to repeat under the sanitizers.
test-unit: $(filter-out $(if $(SANITIZE),%/test_judge),$(UNIT_TESTS))
	@scripts/unit-tests $^

# These mostly wait, so there are more workers than cores. By default, pytest would deal one worker a long row of slow files.
test-system: all $(SIMULATORS)
	$(PYTEST) -n $(if $(SANITIZE),4,6 --dist loadfile) $(SYSTEM_TESTS)

test-web: all $(SIMULATORS) node_modules/.package-lock.json
	node --test $(wildcard tests/web/*.test.js)

test-cluster: ## as root: test on a four-node Slurm cluster in namespaces
	@$(MAKE) --no-print-directory test-cluster-untimed
	@$(MAKE) --no-print-directory test-cluster-timed

test-cluster-untimed: all
	$(PYTEST) -n 4 -m untimed tests/cluster

test-cluster-timed: all
	$(PYTEST) -m 'not untimed' tests/cluster

test-sanitize: ## run the unit and system tests under AddressSanitizer and UBSan
	@$(MAKE) --no-print-directory --output-sync=target BUILD=build/asan SANITIZE=address CFLAGS='-Og -g' \
		PYTEST_FLAGS="-m 'not large' $(PYTEST_FLAGS)" test-system test-unit

test-threads: ## run the daemon's threads under ThreadSanitizer
	@$(MAKE) --no-print-directory BUILD=build/tsan SANITIZE=thread CFLAGS='-O0 -g' \
		PYTEST_FLAGS='-m threads $(PYTEST_FLAGS)' test-system

soak: test-programs ## run the long versions of the fault and growth tests
	SOAK=1 scripts/unit-tests $(UNIT_TESTS)
	SOAK=1 $(PYTEST) -s -m soak tests/system

bench: all $(SIMULATORS) $(BENCHES) node_modules/.package-lock.json ## measure speed and memory; ONLY=judge picks one
	@PYTHON=$(PYTHON) scripts/bench $(filter $(if $(ONLY),$(addprefix %bench_$(ONLY),.c .py .js),%), \
		$(wildcard tests/bench/bench_*))

fuzz: ## fuzz every parser for FUZZ_SECONDS
	@$(MAKE) --no-print-directory BUILD=build/fuzz SANITIZE=fuzzer CC=clang CFLAGS='-Og -g' fuzzers

fuzzers: $(FUZZERS)
	@scripts/fuzz $(FUZZ_SECONDS) $^

lint: node_modules/.package-lock.json ## run the formatters, linters and type checks
	@scripts/lint

-include $(wildcard $(BUILD)/obj/tests/*/*.d)
