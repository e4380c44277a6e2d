# Tests. `make test ONLY=gemm` runs the programs whose path contains "gemm"; test/run has the other options.
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(call find,test,test_*.c))
TEST_LIB := $(BUILD)/test/lib
JOBS ?= 2

.PHONY: test test-programs

test-programs: all $(TEST_PROGRAMS)

test: test-programs
	BUILD=$(BUILD) test/run -j $(JOBS) $(ONLY)

# Libraries that a machine with a GPU may lack travel with the programs.
$(TEST_LIB)/libcmocka.so.0 $(TEST_LIB)/libcsv.so.3:
	@mkdir -p $(@D)
	cp -L "$$($(CC) -print-file-name=$(@F))" $@

# The library and the commands' code with nothing hidden: one copy for all tests.
$(TEST_LIB)/libinternals.so: $(LIBRARY_OBJECTS) $(TUNING_OBJECTS) | $(TEST_LIB)/libcsv.so.3
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN' $^ -lcsv $(LIBRARY_LIBS) -o $@

$(BUILD)/obj/libsupport.a: $(call objects,$(call find,test/support,*.c))

$(BUILD)/test/%: $(BUILD)/obj/test/%.o $(BUILD)/obj/libsupport.a $(TEST_LIB)/libinternals.so \
    | $(TEST_LIB)/libcmocka.so.0
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic -Wl,--as-needed,-rpath,'$$ORIGIN/../lib' $^ \
	    -lcmocka -lopenblas -lcsv $(LIBRARY_LIBS) -ldl -o $@
