# Shortcuts around CMake. Each target first installs the packages that it lacks.
#
#   make          build build/bin/wavelane
#   make demo     write a groundwater problem of a million unknowns to a file, and solve it
#   make sycl     install DPC++ into ~/.cache/wavelane, and add the SYCL and FPGA-emulator plugins
#   make test     do the same, then run the tests
#   make deb      build build/wavelane_VERSION_ARCHITECTURE.deb
#   make test-packages    test what 'make test' built, installed as a folder, a .deb and a wheel
#   make bench    compare with hypre, and with AMGCL if AMGCL=PATH; see bench/peers/README.md
#   make lint     check the format and the dependencies, and run shellcheck, ruff, mypy and clang-tidy

BUILD ?= build
CMAKE_FLAGS ?=
BENCH_FLAGS ?=
DPCPP ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/wavelane/dpcpp
AMGCL ?=
HYPRE_CUDA ?=
JOBS ?= $(shell nproc)
export CMAKE_GENERATOR ?= Ninja

DEMO = $(BUILD)/demo

# An empty DPCPP leaves the SYCL plugins out.
with_sycl = $(if $(DPCPP),-DWAVELANE_SYCL=ON -DWAVELANE_DPCPP:PATH=$(DPCPP))
install_dpcpp = $(if $(DPCPP),scripts/install-dpcpp.sh $(DPCPP))
configure = cmake -S . -B $(BUILD) -DWAVELANE_TESTS=$(1) -DWAVELANE_BENCHMARKS=$(2) \
    -DWAVELANE_SYCL=OFF $(3) $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: program demo sycl test deb test-packages benchmarks bench lint clean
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

sycl:
	@scripts/install-packages.sh build
	@$(install_dpcpp)
	$(call configure,OFF,OFF,$(with_sycl))
	$(compile)

test:
	@scripts/install-packages.sh build test bindings
	@$(install_dpcpp)
	$(call configure,ON,OFF,$(with_sycl))
	$(compile)
	OMP_WAIT_POLICY=passive ctest --test-dir $(BUILD) --parallel 2 --output-on-failure \
	    --no-tests=error

deb: program
	@scripts/install-packages.sh deb
	cpack --config $(BUILD)/CPackConfig.cmake

test-packages:
	@scripts/install-packages.sh deb packages
	cmake --build $(BUILD) --parallel $(JOBS) --target all wavelane_open
	scripts/test-packages.sh $(BUILD)
	scripts/test-python.sh $(BUILD)

benchmarks:
	@scripts/install-packages.sh build bench
	$(call configure,OFF,ON) -DWAVELANE_AMGCL="$(abspath $(AMGCL))" \
	    -DWAVELANE_HYPRE_CUDA="$(abspath $(HYPRE_CUDA))"
	$(compile)

bench: benchmarks
	$(BUILD)/bin/wavelane-vs-peers $(BENCH_FLAGS)

# Each target's sources are joined, since the linter spends most of its time in system headers.
lint:
	@scripts/install-packages.sh build test bindings bench lint
	cmake -S . -B $(BUILD)/lint -DWAVELANE_TESTS=ON -DWAVELANE_BENCHMARKS=ON -DWAVELANE_SYCL=OFF \
	    -DWAVELANE_CUDA=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
	scripts/lint.sh $(BUILD)/lint

clean:
	rm -rf $(BUILD)
