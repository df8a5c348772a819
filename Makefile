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

# Unpacks Debian packages $(2) beside the build unless the headers $(1) are there. If that fails too,
# CMake clones the libraries or says what to install.
ensure_headers = @$(CXX) -I$(TOOLS)/usr/include -std=c++20 -E $(addprefix -include ,$(1)) -x c++ /dev/null >/dev/null 2>&1 \
  || cmake/unpack_packages $(TOOLS) $(2) >/dev/null 2>&1 || true
export CMAKE_PREFIX_PATH := $(if $(CMAKE_PREFIX_PATH),$(CMAKE_PREFIX_PATH):)$(TOOLS)/usr

.PHONY: library command demo test cuda-check bench install configure zlib command-libraries test-libraries

library demo: TARGET_FLAGS = -DCMRF_COMMAND=OFF
library: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target cmrf

# Needs no LibTorch, and Python only if CMake is too old.
command: python := $(PYTHON)
command: zlib command-libraries
	$(ensure_cmake)
	cmake -S . -B $(BUILD)/command -DCMRF_TORCH=OFF -DCMRF_COMMAND=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD)/command --parallel $(JOBS)
	cmake --install $(BUILD)/command --prefix "$(or $(PREFIX),$(BUILD))"

demo: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target train
	$(BUILD)/examples/train $(if $(FILE),"$(FILE)")

test cuda-check: TARGET_FLAGS = -DCMRF_COMMAND=ON -DCMRF_TESTS=ON
test: command-libraries test-libraries configure
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --timeout 900 --label-exclude 'gpu|interpreted'
ifeq ($(TORCH_ROOT),)
	$(call ensure,$(python) -c "import pytest",pytest)
	$(python) -m pytest
else
	@echo "Python tests skipped: TORCH_ROOT is set"
endif

# The last line repeats what the tests counted and compared, which CTest shows only after a failure.
# All but the counts come with the name of their test, which says whether it was interpreted.
cuda-check: export CMRF_CNF_FOLDER ?= $(abspath $(wildcard ../shared/cnf))
cuda-check: command-libraries test-libraries configure
	cmake --build $(BUILD) --parallel $(JOBS) --target cuda_check_programs
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --label-regex 'gpu|interpreted'
	@awk '/ Test: / { name = $$3 } / the same model |^All .* kernels/ { print name ": " $$0 } / launches, / { counts = counts $$0 "\n" } \
	  END { printf "%s", counts }' $(BUILD)/Testing/Temporary/LastTest.log

bench install: TARGET_FLAGS = -DCMRF_COMMAND=ON
bench: command-libraries configure
	cmake --build $(BUILD) --parallel $(JOBS)
	$(python) bench/run.py --build $(BUILD) $(BENCH_FLAGS)

install: command-libraries configure
	cmake --build $(BUILD) --parallel $(JOBS) --target cmrf_installable
	cmake --install $(BUILD) $(if $(PREFIX),--prefix "$(PREFIX)")

configure: $(environment) zlib
	$(ensure_cmake)
	cmake -S . -B $(BUILD) -DPython_EXECUTABLE=$(python) $(if $(TORCH_ROOT),-DTORCH_ROOT="$(TORCH_ROOT)") \
	  $(TARGET_FLAGS) $(CMAKE_FLAGS)

zlib:
	$(call ensure_headers,zlib.h,zlib1g-dev)

command-libraries:
	$(call ensure_headers,CLI/CLI.hpp nlohmann/json.hpp,libcli11-dev nlohmann-json3-dev)

test-libraries:
	$(call ensure_headers,gmock/gmock.h,libgtest-dev libgmock-dev)

# The libraries must be there before CMake looks for them. The build itself still runs in parallel.
.NOTPARALLEL:

.venv/ready:
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --no-compile torch==2.11.0 numpy
	touch $@
