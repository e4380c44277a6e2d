# The front door. CMakeLists.txt describes the build, and these targets call it; docs/install.md has the variables.
BUILD ?= build
CFLAGS ?= -O2 -g
JOBS ?= 2
PREFIX ?= /usr/local
LIB ?= lib
CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda; true) micromamba)

# Two builds must not run in one folder at once.
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifeq ($(V),1)
export VERBOSE = 1
else
.SILENT:
endif
ifneq ($(findstring s,$(firstword -$(filter-out --%,$(MAKEFLAGS)))),)
QUIET := >$(BUILD)/make.log || { grep -v '^\[' $(BUILD)/make.log; false; }
endif

# Only the variables that are given reach CMake, which remembers them. So `sudo make install` rebuilds nothing.
given = $(if $(filter command% environment%,$(origin $(1))),$(2))
COMPILER_FLAGS = -DCMAKE_C_FLAGS='$(CPPFLAGS) $(CFLAGS)' -DCMAKE_CXX_FLAGS='$(CPPFLAGS) $(CFLAGS)'
OPTIONS = $(if $(call given,CFLAGS,yes)$(call given,CPPFLAGS,yes),$(COMPILER_FLAGS)) \
    $(call given,CXXFLAGS,-DCMAKE_CXX_FLAGS='$(CPPFLAGS) $(CXXFLAGS)') \
    $(call given,LDFLAGS,-DCMAKE_EXE_LINKER_FLAGS='$(LDFLAGS)' -DCMAKE_SHARED_LINKER_FLAGS='$(LDFLAGS)') \
    $(call given,AR,-DCMAKE_AR='$(shell command -v $(AR))') \
    $(call given,WARNINGS,-DTUNEBLAS_WARNINGS='$(WARNINGS)') \
    $(call given,DROP_IN,-DTUNEBLAS_BUILD_DROP_IN=$(DROP_IN)) \
    $(call given,PYTHON,-DPython3_EXECUTABLE='$(shell command -v $(PYTHON))') $(CMAKE_OPTIONS)
FIRST_OPTIONS = -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_MESSAGE=NEVER $(COMPILER_FLAGS)
CONFIGURE = cmake -S . -B $(BUILD) --log-level=WARNING

# $(call build,TARGET...), with the jobs that -j allows, or else JOBS of them.
build = +cmake --build $(BUILD) $(if $(filter -j%,$(MAKEFLAGS)),,--parallel $(JOBS)) --target $(1) $(QUIET)

.PHONY: all configure deps clean examples bench bench-clblast stand-in check-database lightgbm demo

all: configure
	$(call build,all)

configure:
	if [ ! -e $(BUILD)/options.txt ]; then $(CONFIGURE) $(FIRST_OPTIONS) $(OPTIONS) >/dev/null; \
	elif ! echo $(OPTIONS) | cmp -s - $(BUILD)/options.txt; then $(CONFIGURE) $(OPTIONS) >/dev/null; fi
	echo $(OPTIONS) >$(BUILD)/options.txt

deps:
	tools/install-deps

clean:
	rm -rf $(BUILD)

examples: configure
	$(call build,examples)

bench: configure
	$(call build,benchmarks)

# Takes CLBlast along, for a machine that lacks it.
bench-clblast: bench
	cp -L "$$($(CC) -print-file-name=libclblast.so.1)" $(BUILD)/bench/

stand-in: configure
	$(call build,tuneblas_stand_in_folder)

check-database: $(BUILD)/database/generate
	$< --check

# For scripts that still ask for it.
lightgbm:
	echo 'tuneblas train needs no LightGBM, so nothing is installed.'

# The whole path on a private copy of the database: tune, regenerate, build a program on it, call.
DEMO := $(BUILD)/demo
DEMO_SECONDS ?= 20
demo: all
	rm -rf $(DEMO) && mkdir -p $(DEMO)/results
	$(BUILD)/bin/tuner_xgemm -m 1024 -n 1024 -k 1024 --budget $(DEMO_SECONDS) --no-save --output $(DEMO)/tuned.json
	$(BUILD)/database/generate --force --results $(DEMO)/results --output $(DEMO)/generated $(DEMO)/tuned.json
	cp $(DEMO)/generated/*.c $(DEMO)/table.c
	$(call build,demo-first_gemm)
	TUNEBLAS_DISABLE=store $(DEMO)/first_gemm

# One library or program by its path, as in `make build/bin/tuneblas`.
$(BUILD)/lib/lib%.so: configure
	$(call build,$*)
$(BUILD)/lib/lib%.so.0: configure
	$(call build,$*)
$(BUILD)/lib/lib%.a: configure
	$(call build,$*_static)
$(BUILD)/examples/%: configure
	$(call build,$*)
$(BUILD)/%: configure
	$(call build,$(subst /,-,$*))

include $(wildcard mk/*.mk)
