# The runtime's proofs: the first-call benchmark, the soak, and threads under TSan.
bench: $(BUILD)/bin/bench_first_call

$(BUILD)/bin/bench_first_call: $(call objects,bench/first_call/main.c \
    $(addprefix bench/gemm/,contender.c clblast.c tuneblas.c)) $(BUILD)/obj/libtuning.a $(BUILD)/lib/libtuneblas.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN/../bench' $^ $(COMMAND_LIBS) -ldl -o $@
