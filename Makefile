# Each target does its own set-up. LibTorch comes from TORCH_ROOT, or from the torch of PYTHON, or
# else is installed into .venv.

MAKEFLAGS += --no-print-directory
BUILD ?= build
PYTHON ?= python3
JOBS ?= $(shell nproc)
TOOLS := $(abspath $(BUILD))/tools

has_module = $(shell $(PYTHON) -c "import importlib.util as u; print(u.find_spec('$(1)') and 1 or '')" 2>/dev/null)
ifeq ($(TORCH_ROOT)$(call has_module,torch),)
  environment := .venv/ready
  python := $(abspath .venv)/bin/python
else
  python := $(shell $(PYTHON) -c "import sys; print(sys.executable)")
endif

export PATH := $(TOOLS)/bin:$(PATH)
export PYTHONPATH := $(abspath $(BUILD))/python:$(TOOLS)$(if $(PYTHONPATH),:$(PYTHONPATH))

# Installs package $(2) beside the build unless command $(1) succeeds.
ensure = @$(1) >/dev/null 2>&1 || $(python) -m pip install --quiet --upgrade --target $(TOOLS) $(2)

# --fresh came with 3.24, the oldest CMake that will do.
ensure_cmake = $(call ensure,cmake --help | grep -e --fresh,cmake)

.PHONY: library command demo test cuda-check bench install configure

library: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target cmrf

# Needs no LibTorch, and Python only if CMake is too old.
command: python := $(PYTHON)
command:
	$(ensure_cmake)
	cmake -S . -B $(BUILD)/command -DCMRF_TORCH=OFF -DCMRF_COMMAND=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD)/command --parallel $(JOBS)
	cmake --install $(BUILD)/command --prefix "$(or $(PREFIX),$(BUILD))"

demo: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target train
	$(BUILD)/examples/train $(if $(FILE),"$(FILE)")

test cuda-check: TEST_FLAGS = -DCMRF_TESTS=ON
test: configure
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --label-exclude 'gpu|interpreted'
ifeq ($(TORCH_ROOT),)
	$(call ensure,$(python) -c "import pytest",pytest)
	$(python) -m pytest
else
	@echo "Python tests skipped: TORCH_ROOT is set"
endif

# The last line repeats what the tests counted and compared, which CTest shows only after a failure.
cuda-check: export CMRF_CNF_FOLDER ?= $(abspath $(wildcard ../shared/cnf))
cuda-check: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target cuda_check_programs
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --label-regex 'gpu|interpreted'
	@grep -E ' launches, | the same model |^All .* kernels' $(BUILD)/Testing/Temporary/LastTest.log

bench: configure
	cmake --build $(BUILD) --parallel $(JOBS)
	$(python) bench/run.py --build $(BUILD) $(BENCH_FLAGS)

install: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target cmrf_installable
	cmake --install $(BUILD) $(if $(PREFIX),--prefix "$(PREFIX)")

configure: $(environment)
	$(ensure_cmake)
	cmake -S . -B $(BUILD) -DPython_EXECUTABLE=$(python) $(if $(TORCH_ROOT),-DTORCH_ROOT="$(TORCH_ROOT)") \
	  $(TEST_FLAGS) $(CMAKE_FLAGS)

.venv/ready:
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --no-compile torch==2.11.0 numpy
	touch $@
