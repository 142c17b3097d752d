# A thin front for CMake. `make` only builds; the other targets first install what they need.

BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 5
MAKEFLAGS += --no-print-directory

.PHONY: all demo install uninstall package test test-install test-sanitized fuzz oracle lint format bench clean

all:
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
	@cmake --build $(BUILD) --parallel $(JOBS)

demo:
	@scripts/install-packages build
	@$(MAKE) all
	$(BUILD)/fleetplan fit examples/cluster.yaml
	$(BUILD)/fleetplan plan examples/study.yaml --write $(BUILD)/report.html
	@echo "The example study's report is at file://$(abspath $(BUILD))/report.html"

install:
	@scripts/install-packages build
	@$(MAKE) all CMAKE_FLAGS=-DCMAKE_INSTALL_PREFIX=$(abspath $(PREFIX))
	cmake --install $(BUILD)
	@[ -n "$(DESTDIR)" ] || [ "$$(id -u)" -ne 0 ] || ldconfig

uninstall:
	xargs -d '\n' rm -f <$(BUILD)/install_manifest.txt

package:
	@scripts/install-packages build package
	@$(MAKE) all CMAKE_FLAGS=-DCMAKE_INSTALL_PREFIX=/usr
	umask 022 && cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

test:
	@scripts/install-packages build test
	@$(MAKE) all
	@cmake --build $(BUILD) --parallel $(JOBS) --target test-programs
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

test-install:
	@scripts/install-packages build package install-test
	tests/install/prove

test-sanitized:
	@$(MAKE) test BUILD=build-sanitized CMAKE_FLAGS=-DFLEETPLAN_SANITIZE=ON

fuzz:
	@scripts/install-packages build fuzz
	@cmake -S . -B build-fuzz --log-level=WARNING -DCMAKE_C_COMPILER=clang -DFLEETPLAN_FUZZ=ON
	@cmake --build build-fuzz --parallel $(JOBS) --target fuzz-programs
	scripts/fuzz build-fuzz $(FUZZ_SECONDS) $(TARGETS)

oracle:
	@scripts/install-packages build test oracle
	@$(MAKE) all
	scripts/oracle $(BUILD)

lint:
	@scripts/install-packages build test lint
	@$(MAKE) all BUILD=build-lint CMAKE_FLAGS=-DFLEETPLAN_WERROR=ON
	scripts/lint build-lint

format:
	find include src tests bench examples -name '*.[ch]' -exec clang-format -i {} +

bench:
	@scripts/install-packages build bench
	@$(MAKE) all
	@cmake --build $(BUILD) --parallel $(JOBS) --target bench-programs
	python3 -B bench/run.py $(BUILD) $(PARTS)

clean:
	rm -rf build build-fuzz build-lint build-sanitized
