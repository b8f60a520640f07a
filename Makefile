# The everyday commands. CMake and Ninja do the work, in $(BUILD).
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# The LLVM that compiles kernels: 19 or 22.
LLVM = 19
export LLVM
ARM_ROOT = $(abspath $(BUILD))/arm-root
QEMU ?= qemu-aarch64
LINT_TOOLS = $(BUILD)/lint-tools
PYTHON_CLIENTS = $(BUILD)/python-clients
# A new build folder starts without the tests, which need more packages and time.
FIRST_FLAGS = $(if $(wildcard $(BUILD)/CMakeCache.txt),,-DBUILD_TESTING=OFF)

.PHONY: all demo test test-stress test-python test-instructions test-llvm22 test-arm install package lint format bench bench-peers clean configure

all: configure
	cmake --build "$(BUILD)" --parallel $(JOBS)

configure:
	@scripts/packages.sh check build
	@cmake -S . -B "$(BUILD)" -G Ninja --log-level=WARNING -DDRYWARP_LLVM=$(LLVM) $(FIRST_FLAGS) $(CMAKE_FLAGS)

demo:
	@scripts/packages.sh install build
	@$(MAKE) --no-print-directory all
	"$(BUILD)/bin/drywarp" run examples/matrix_multiply.cu

test:
	@scripts/packages.sh install build test
	@$(MAKE) --no-print-directory lint
	ctest --test-dir "$(BUILD)" --parallel $(JOBS) --output-on-failure --no-tests=error --timeout 600

# Not a part of `make test`: it downloads NVIDIA's compilers, and PyCUDA needs the toolkit and minutes to build.
test-python: all
	python3 -m venv "$(PYTHON_CLIENTS)"
	"$(PYTHON_CLIENTS)/bin/pip" install --quiet --disable-pip-version-check --requirement tests/python/requirements.txt
	if command -v nvcc >/dev/null; then \
		"$(PYTHON_CLIENTS)/bin/pip" install --quiet --disable-pip-version-check pycuda==2026.1; fi
	DRYWARP_TEST_BUILD="$(abspath $(BUILD))" PYTHONPATH=tests/cli "$(PYTHON_CLIENTS)/bin/python" -B tests/python/test_clients.py

# 100,000 calls from eight threads: first as built, then in a second build under the thread sanitizer.
test-stress:
	@$(MAKE) --no-print-directory configure CMAKE_FLAGS="-DBUILD_TESTING=ON $(CMAKE_FLAGS)"
	@$(MAKE) --no-print-directory configure BUILD="$(BUILD)/sanitized" \
	  CMAKE_FLAGS="-DBUILD_TESTING=ON -DCMAKE_C_FLAGS=-fsanitize=thread"
	for tree in "$(BUILD)" "$(BUILD)/sanitized"; do \
	  cmake --build "$$tree" --parallel $(JOBS) --target stress && \
	  DRYWARP_CACHE_SIZE=0 DRYWARP_TIER=optimized timeout 600 setarch -R "$$tree/tests/stress/stress" 100000 || exit; \
	done

# Every instruction form and random kernel, or one in EVERY, against the H100's recordings.
EVERY ?= 1
test-instructions: all
	python3 -B -m tests.jit.ordering --build "$(BUILD)"
	python3 -B -m tests.forms --build "$(BUILD)" --jobs $(JOBS) --every $(EVERY)
	python3 -B -m tests.random --build "$(BUILD)" --jobs $(JOBS) --every $(EVERY)

test-llvm22:
	@LLVM=22 scripts/packages.sh install build
	@$(MAKE) --no-print-directory test-instructions BUILD="$(BUILD)/llvm22" LLVM=22

# A cross build. Before version 8, QEMU cannot reserve the device's addresses in any reasonable time.
test-arm:
	@scripts/packages.sh install build arm
	@$(QEMU) --version | grep -Eq 'version ([89]|[1-9][0-9])\.' || \
	  { echo "This needs QEMU 8 or later, as in Debian 13. Name one with QEMU=PATH." >&2; exit 1; }
	test -e "$(ARM_ROOT)/usr/lib/llvm-$(LLVM)/include" || scripts/arm_root.sh "$(ARM_ROOT)"
	@TEST_PYTHON="$(QEMU) -cpu neoverse-n1 -L '$(ARM_ROOT)' '$(ARM_ROOT)/usr/bin/python3'" \
	  $(MAKE) --no-print-directory test-instructions BUILD="$(BUILD)/arm" \
	  CMAKE_FLAGS="--toolchain cmake/Arm.cmake '-DCMAKE_SYSROOT=$(ARM_ROOT)' $(CMAKE_FLAGS)"

install: all
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

# A .deb for this system, and an archive that works wherever it is unpacked.
package:
	@scripts/packages.sh install build package
	@$(MAKE) --no-print-directory all
	cpack --config "$(BUILD)/CPackConfig.cmake" -B "$(BUILD)/packages"

# The compiler's warnings are the first check, and clang-tidy reads what the build generates.
lint: $(LINT_TOOLS)/installed
	@$(MAKE) --no-print-directory all CMAKE_FLAGS="-DBUILD_TESTING=ON -DDRYWARP_WERROR=ON $(CMAKE_FLAGS)"
	@scripts/lint.sh check "$(BUILD)" $(JOBS)

format: $(LINT_TOOLS)/installed
	@scripts/lint.sh format "$(BUILD)" $(JOBS)

bench:
	@scripts/packages.sh install build bench
	@$(MAKE) --no-print-directory all
	cmake --build "$(BUILD)" --target $@

bench-peers: all
	cmake --build "$(BUILD)" --target $@

clean:
	rm -rf "$(BUILD)"

# Debian 12 and Ubuntu 24.04 have no package of ruff, and each system has another version of mypy.
$(LINT_TOOLS)/installed: scripts/lint-requirements.txt
	@scripts/packages.sh check test
	python3 -m venv "$(LINT_TOOLS)"
	"$(LINT_TOOLS)/bin/pip" install --quiet --disable-pip-version-check --requirement $<
	@touch "$@"
