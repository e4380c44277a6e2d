# Tests. `make test ONLY=gemm` runs the programs whose path contains "gemm"; test/run has the other options.
.PHONY: test test-long test-builds test-programs sanitized-programs test-sanitized soak test-threads test-pocl7 test-intel

test-programs: configure
	$(call build,test-programs)

# These mostly wait for a compiler. `make test` leaves them out unless ONLY picks them.
LONG_TESTS := tensors/test_families level3/test_families test_self_checks test_failures test_fake_devices test_faults \
    test_oclgrind test_assemble

test: test-programs
	BUILD=$(BUILD) test/run -j $(JOBS) -x test_builds $(or $(ONLY),$(addprefix -x ,$(LONG_TESTS)))

test-long: test-programs
	BUILD=$(BUILD) test/run -j $(JOBS) $(LONG_TESTS)

test-builds:
	BUILD=$(BUILD) test/run test_builds

# The host code under ASan and UBSan, without the programs that mostly exercise kernels or other tools.
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
NOT_SANITIZED := test_faults test_resources test_families test_oclgrind test/ptx test/install test/examples test_interface \
    test/release/test_programs test_compile_errors test_vector_routines test_matrix_vector_routines level3/test_routines \
    tuning/test_device

sanitized-programs:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' test-programs

# The leak check crashes while it follows the thread-local data of a loaded peer, such as oneDNN.
test-sanitized: sanitized-programs
	ASAN_OPTIONS=intercept_tls_get_addr=0 \
	LSAN_OPTIONS='suppressions="$(CURDIR)/test/support/leaks.txt":print_suppressions=0' BUILD=$(BUILD)/sanitized \
	    test/run -j $(JOBS) $(addprefix -x ,$(NOT_SANITIZED)) $(ONLY)

# `make soak SOAK_SECONDS=180`. The same program, briefly and under TSan, is the test of threads.
SOAK_SECONDS ?= 600

soak: $(BUILD)/test/soak/test_soak
	SOAK_SECONDS=$(SOAK_SECONDS) $<

test-threads:
	$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread' $(BUILD)/threads/test/soak/test_soak
	BUILD=$(BUILD)/threads test/run soak

# `make test-pocl7` and `make test-intel` fetch another CPU runtime from conda-forge, about 500 MB each.
RUNTIME_pocl7 := pocl-cpu=7.1
RUNTIME_intel := intel-opencl-rt

$(BUILD)/runtimes/%/etc/OpenCL/vendors:
	echo Fetching $(RUNTIME_$*)
	$(CONDA) create -q -y -p "$(abspath $(BUILD))/runtimes/$*" --override-channels -c conda-forge $(RUNTIME_$*)

# Intel's runtime does not load in a program that has the system's older libstdc++ already.
test-pocl7 test-intel: test-%: test-programs $(BUILD)/runtimes/%/etc/OpenCL/vendors
	OCL_ICD_VENDORS="$(abspath $(BUILD))/runtimes/$*/etc/OpenCL/vendors" BUILD=$(BUILD) \
	    LD_PRELOAD=$(wildcard $(abspath $(BUILD))/runtimes/$*/lib/libstdc++.so.6) \
	    test/run -j $(JOBS) -x test_oclgrind -x test_builds $(ONLY)
