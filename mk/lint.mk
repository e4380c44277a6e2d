# Static checks. `make tidy FILES="src/a.c src/b.c"` checks only those files.
find = $(sort $(shell find $(1) -name '$(2)'))
CODE_FOLDERS := src bindings cl tuning database bench examples test packaging
# Generated files and the frozen copies of earlier releases are left as they are.
NOT_LINTED := database/generated/% $(addsuffix %,$(dir $(wildcard test/release/*/expected.txt)))
FILES ?= $(filter-out $(NOT_LINTED),$(foreach kind,c cpp h cl,$(call find,$(CODE_FOLDERS),*.$(kind))))
SCRIPTS = $(shell grep -rlE '^\#!/(usr/)?bin/(env )?(ba)?sh' $(wildcard .ci tools $(CODE_FOLDERS)))
PYTHON_FILES = $(filter-out $(NOT_LINTED),$(sort $(call find,tools $(CODE_FOLDERS),*.py) \
    $(shell grep -rlE '^\#!/usr/bin/(env )?python' $(wildcard .ci tools $(CODE_FOLDERS)))))

# How far the analyzer follows a function. Its own default, 225000, takes five times as long.
ANALYZER_NODES ?= 10000

.PHONY: lint format check-format tidy check-scripts

lint: check-format tidy check-scripts check-python

format:
	clang-format -i $(FILES)

check-format:
	clang-format --dry-run -Werror $(FILES)

# Each file is checked with the flags that CMake compiles it with. The drop-in's files include generated headers.
# The Windows sources are not part of this build, so `make test-windows` checks them.
# With __SSE2__, the OpenCL headers would bring hundreds of intrinsics into every file.
tidy: configure
	$(if $(filter %.cpp test/compat/% test/install/%,$(FILES)),$(call build,tuneblas_clblast_code))
	printf '%s\n' $(filter-out src/platform/windows/%,$(filter %.c %.cpp,$(FILES))) | \
	    xargs -P $(JOBS) -n 4 clang-tidy --quiet -p $(BUILD) \
	    $(addprefix --extra-arg=,-U__SSE2__ -fno-caret-diagnostics \
	        -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES))

check-scripts:
	shellcheck -x $(filter-out $(NOT_LINTED),$(SCRIPTS))
	ruff check --quiet --no-cache $(PYTHON_FILES)
	mypy --strict --scripts-are-modules --cache-dir $(BUILD)/mypy \
	    $(filter-out bindings/python/tuneblas/% test/python/% $(PACKAGE_USERS),$(PYTHON_FILES))
