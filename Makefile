# Shortcuts around CMake. Each target first installs the packages that it lacks.
#
#   make          build build/bin/wavelane
#   make demo     write a groundwater problem of a million unknowns to a file, and solve it
#   make test     run the tests
#   make bench    compare with hypre; BENCH_FLAGS are passed on
#   make lint     check the format, and run shellcheck and clang-tidy

BUILD ?= build
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
JOBS ?= $(shell nproc)
export CMAKE_GENERATOR ?= Ninja

DEMO = $(BUILD)/demo

configure = cmake -S . -B $(BUILD) -DWAVELANE_TESTS=$(1) -DWAVELANE_BENCHMARKS=$(2) $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: program demo test benchmarks bench lint clean
.NOTPARALLEL:

program:
	@scripts/install-packages.sh build
	$(call configure,OFF,OFF)
	$(compile)

demo: program
	@mkdir -p $(DEMO)
	$(BUILD)/bin/wavelane generate groundwater:100 -o $(DEMO)/aquifer.mtx \
	    --rhs-output $(DEMO)/sources.npy
	$(BUILD)/bin/wavelane solve $(DEMO)/aquifer.mtx --rhs $(DEMO)/sources.npy \
	    -o $(DEMO)/head.npy --plot $(DEMO)/convergence.svg

test:
	@scripts/install-packages.sh build test
	$(call configure,ON,OFF)
	$(compile)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error

benchmarks:
	@scripts/install-packages.sh build bench
	$(call configure,OFF,ON)
	$(compile)

bench: benchmarks
	$(BUILD)/bin/wavelane-vs-hypre $(BENCH_FLAGS)

lint:
	@scripts/install-packages.sh build test bench lint
	$(call configure,ON,ON)
	scripts/lint.sh $(BUILD)

clean:
	rm -rf $(BUILD)
