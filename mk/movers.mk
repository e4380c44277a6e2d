# The movers' benchmark. Like GEMM's, it loads CLBlast at run time.
bench: $(BUILD)/bin/bench_movers

$(BUILD)/bin/bench_movers: $(call objects,$(wildcard bench/movers/*.c) bench/gemm/contender.c) \
    $(BUILD)/obj/libtuning.a $(BUILD)/lib/libtuneblas.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN/../bench' $^ $(COMMAND_LIBS) -ldl -o $@
