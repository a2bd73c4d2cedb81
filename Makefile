# A front for CMake. PRESET names one of CMakePresets.json, as in `make test PRESET=sanitize`.
PRESET ?= release
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory

configure = cmake --preset $(PRESET) --log-level=WARNING
compile = cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all demo install package test test-install bench lint format clean

# The programs build without libpng and SDL2 too, and then lack PNG frames and the window.
all:
	@tools/need build
	@tools/need graphics || echo "Building without them."
	$(configure)
	$(compile) --target osecpu osegen osecpu_static osecpu_shared

demo: all
	@tools/demo $(BUILD)

# DESTDIR reaches CMake through the environment. Not every shell expands the tilde of PREFIX=~/.local.
install: all
	cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package:
	@tools/need build graphics package
	$(MAKE) all
	cd $(BUILD) && cpack

# TARGETS limits what is built, and TESTS is a regular expression for the tests to run.
test:
	@tools/need build graphics test
	$(configure) -DOSE_TESTS=ON
	$(compile) $(if $(TARGETS),--target $(TARGETS))
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(if $(TESTS),-R "$(TESTS)")

# Uses the product from outside the checkout. This builds the library again, so `test` leaves it out.
test-install: package
	@tools/need test consumers
	OSE_BUILD=$(BUILD) CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) python3 -B tests/install/test_install.py

# BENCH holds options, as in `make bench BENCH="--sections kernels --kernels fib"`.
bench: all
	@tools/need bench
	python3 -B bench/benchmark.py --build $(BUILD) $(BENCH)

# clang-tidy needs the generated interpreter, so this builds first.
lint:
	@tools/need build graphics test lint
	$(configure) -DOSE_TESTS=ON
	$(compile) --target ose_core
	tools/lint $(BUILD) $(JOBS)

format:
	@tools/need lint
	git ls-files -z '*.c' '*.h' ':!bench/kernels' | xargs -0 clang-format -i

clean:
	rm -rf build build-*/
