# The database's generator, and LightGBM for those who train models.
GENERATOR := $(BUILD)/database/generate

.PHONY: check-database lightgbm

all: $(GENERATOR)

# The folder's own date changes when a file is added or removed.
$(BUILD)/obj/database/index.o: $(GENERATED_TABLES) $(wildcard database/generated) database/make-index
	$(call say,GEN,$(@:.o=.c))
	@mkdir -p $(@D)
	database/make-index $(GENERATED_TABLES) >$(@:.o=.c)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -c $(@:.o=.c) -o $@

# The library without its generated tables, which may be what needs repair.
$(BUILD)/obj/libcore.a: $(filter-out $(TABLE_OBJECTS),$(LIBRARY_OBJECTS))

$(GENERATOR): $(call objects,$(wildcard database/generator/*.c) tuning/cli/cli.c tuning/cli/fields.c tuning/cli/print.c \
    tuning/util/memory.c $(addprefix src/platform/posix/commands/,signals.c memory_stream.c this_process.c)) $(BUILD)/obj/libcore.a
	$(call link,$(LIBRARY_LIBS))

check-database: $(GENERATOR)
	$(GENERATOR) --check

# `tuneblas train` looks here, beside its own folder.
CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda) micromamba)

lightgbm: $(BUILD)/lightgbm/lib/lib_lightgbm.so

$(BUILD)/lightgbm/lib/lib_lightgbm.so:
	$(call say,FETCH,LightGBM)
	$(CONDA) create -q -y -p $(abspath $(BUILD))/lightgbm --override-channels -c conda-forge 'liblightgbm=4.*=cpu*'

bench: $(BUILD)/bin/bench_select

$(BUILD)/bin/bench_select: $(BUILD)/obj/bench/select/main.o $(BUILD)/obj/libtuning.a $(BUILD)/lib/libtuneblas.a
	$(call link,$(COMMAND_LIBS))
