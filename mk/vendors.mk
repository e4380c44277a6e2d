# Compiles the default kernels for AMD's and Intel's GPUs. VENDORS takes the arguments of test/vendors/compile.py:
# `make test-vendors VENDORS="--all dg2 gemm"`.
.PHONY: test-vendors

test-vendors: $(BUILD)/vendors/rocm $(BUILD)/vendors/intel $(BUILD)/test/vendors/list_programs
	tools/install-deps clang-19 libigc1 libigdfcl1
	test/vendors/compile.py --build $(BUILD) --jobs $(JOBS) $(VENDORS)

$(BUILD)/vendors/rocm:
	echo Fetching the device libraries of ROCm
	$(CONDA) create -q -y -p "$(abspath $@)" --override-channels -c conda-forge --no-deps rocm-device-libs=6.4.3

# The package that has ocloc is only unpacked. Installed, it would add an OpenCL platform.
$(BUILD)/vendors/intel:
	echo Fetching ocloc
	tools/install-deps libigc1 libigdfcl1
	rm -rf $@.part && mkdir -p $@.part && cd $@.part && apt-get download -qq intel-opencl-icd && dpkg-deb -x *.deb .
	mv $@.part $@
