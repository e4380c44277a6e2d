# Other people's tests. PEERS takes the arguments of test/peers/run: `make test-peers PEERS="-P S xgemm"`.
BUNDLE := $(BUILD)/peers
MULTIARCH = $(shell $(CC) -print-multiarch)

.PHONY: test-peers peers-bundle

test-peers: configure
	$(call build,test-peer-libraries)
	BUILD=$(BUILD) test/peers/run -i -j $(JOBS) $(PEERS)

# A folder to use as BUILD for test/peers/run and bench/drop_in/compare, on a machine that lacks the peers.
peers-bundle: configure
	$(call build,test-peer-libraries bin-bench_clblast)
	rm -rf $(BUNDLE) && mkdir -p $(addprefix $(BUNDLE)/,bin lib test/peers)
	cp $(BUILD)/bin/bench_clblast $(BUNDLE)/bin
	cp $(BUILD)/lib/*.so.0 $(BUNDLE)/lib
	cp $(BUILD)/test/peers/*.so $(BUNDLE)/test/peers
	strip $(BUNDLE)/bin/* $(BUNDLE)/lib/* $(BUNDLE)/test/peers/*
	cp /usr/bin/clblast_test_x* $(addprefix /usr/lib/$(MULTIARCH)/,blas/x*blat* blas/?blat?.in blas/?in? lapack/xlintst?) \
	    $(BUNDLE)/bin
	cp -L $(addprefix /usr/lib/$(MULTIARCH)/,libclblast.so.1 blas/libblas.so.3 lapack/liblapack.so.3 libtmglib.so.3 \
	    libgfortran.so.5 libquadmath.so.0) $(BUNDLE)/lib
