BUILD ?= build
CFLAGS ?= -O2 -g
# CI adds -Werror, which would let a newer compiler's warning stop a user's build.
WARNINGS ?= -Wall -Wextra
PROJECT_FLAGS := -std=c11 -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -Isrc/include -Isrc -Icl -I. -pthread
LIBRARY_LIBS := -lOpenCL -ljansson -lm -pthread
COMMAND_LIBS := -l:libcsv.a $(LIBRARY_LIBS)

# A recipe prints one short line with `say`. V=1 prints the commands instead, and `make -s` neither.
ifneq ($(V),1)
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
say = $(info $(1) $(2))
endif
.SILENT:
endif

# The recipe of a program: $(call link,FLAGS AND LIBRARIES).
define link
$(call say,LD,$@)
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(LDFLAGS) $^ $(1) -o $@
endef

# Where a program looks for libraries, relative to itself.
rpath = -Wl,-rpath,'$$ORIGIN/$(1)'

find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# cl/gemm/portable.cl becomes the string tb_cl_gemm_portable.
kernels = $(patsubst %.cl,$(BUILD)/obj/%.cl.o,$(call find,$(1),*.cl))
KERNEL_HEADERS := $(call find,cl,*.h)

GENERATED_TABLES := $(call find,database/generated,*.c)
TABLE_OBJECTS := $(call objects,$(GENERATED_TABLES)) $(BUILD)/obj/database/index.o
# The library starts no threads or processes, catches no signals, and verifies only on the host.
FOR_COMMANDS := $(call objects,$(call find,src/platform/commands src/platform/posix/commands,*.c) src/verify/device.c) $(call kernels,cl/verify)
LIBRARY_OBJECTS := $(filter-out $(FOR_COMMANDS),$(call objects,$(call find,src,*.c)) $(call kernels,cl)) $(TABLE_OBJECTS)
TUNING_OBJECTS := $(call objects,$(filter-out tuning/main/%,$(call find,tuning,*.c))) $(FOR_COMMANDS)
# Each line of the list of operations gives a tuner, as NAME:OPERATION.
TUNERS := $(shell sed -n 's/^OPERATION(\(.*\), \(.*\))$$/\2:\1/p' src/core/operations.def)
COMMANDS := $(BUILD)/bin/tuneblas $(foreach tuner,$(TUNERS),$(BUILD)/bin/tuner_$(firstword $(subst :, ,$(tuner))))

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/lib/libtuneblas.so $(BUILD)/lib/libtuneblas.a $(COMMANDS)

$(BUILD)/obj/%.o: %.c
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -MMD -MP -c $< -o $@

$(BUILD)/obj/%.cl.o: %.cl $(KERNEL_HEADERS) tools/embed.awk
	$(call say,CL,$<)
	@mkdir -p $(@D)
	LC_ALL=C awk -v name=tb_$(subst /,_,$*) -f tools/embed.awk $< > $(@:.o=.c)
	$(CC) -fPIC -c $(@:.o=.c) -o $@

# It outlasts dlclose(): what it holds could be neither released there nor found again.
$(BUILD)/lib/libtuneblas.so.0: $(LIBRARY_OBJECTS) src/exports.map
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),--version-script=src/exports.map,-z,defs,-z,nodelete \
	    $(LIBRARY_OBJECTS) $(LIBRARY_LIBS) -o $@

$(BUILD)/lib/libtuneblas.so: $(BUILD)/lib/libtuneblas.so.0
	ln -sf $(<F) $@

$(BUILD)/lib/libtuneblas.a: $(LIBRARY_OBJECTS)
$(BUILD)/obj/libtuning.a: $(TUNING_OBJECTS)
$(BUILD)/%.a:
	$(call say,AR,$@)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tuning/main/%.o $(BUILD)/obj/libtuning.a $(BUILD)/lib/libtuneblas.a
	$(call link,$(COMMAND_LIBS))

clean:
	rm -rf $(BUILD)

include $(wildcard mk/*.mk)

-include $(call find,$(BUILD)/obj,*.d)
