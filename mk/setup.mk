# Getting started, and installing.
PREFIX ?= /usr/local
DEMO := $(BUILD)/demo
DEMO_SECONDS ?= 20
VERSION = $(shell awk '/define TUNEBLAS_VERSION_/ { printf "%s%s", dot, $$3; dot = "." }' src/include/tuneblas.h)
INSTALLED = $(addprefix bin/,$(notdir $(COMMANDS))) include/tuneblas.h \
    $(addprefix lib/,libtuneblas.a libtuneblas.so libtuneblas.so.0 pkgconfig/tuneblas.pc)

.PHONY: deps demo install uninstall

# Even `make -j deps demo` compiles nothing before the packages are there.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

deps:
	@tools/install-deps

# The whole path on a private copy of the database: tune, regenerate, build a program on it, call.
demo: all $(BUILD)/obj/libcore.a
	rm -rf $(DEMO) && mkdir -p $(DEMO)/results
	$(BUILD)/bin/tuner_xgemm -m 1024 -n 1024 -k 1024 --budget $(DEMO_SECONDS) --no-save --output $(DEMO)/tuned.json
	$(GENERATOR) --results $(DEMO)/results --output $(DEMO) $(DEMO)/tuned.json
	$(CC) $(PROJECT_FLAGS) $(CFLAGS) $(LDFLAGS) examples/first_gemm.c $(DEMO)/tables.c $(BUILD)/obj/libcore.a \
	    $(LIBRARY_LIBS) -o $(DEMO)/first_gemm
	TUNEBLAS_DISABLE=store $(DEMO)/first_gemm

install: all
	install -d $(foreach folder,bin include lib/pkgconfig,"$(DESTDIR)$(PREFIX)/$(folder)")
	install $(COMMANDS) "$(DESTDIR)$(PREFIX)/bin"
	install -m 644 src/include/tuneblas.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 $(BUILD)/lib/libtuneblas.a $(BUILD)/lib/libtuneblas.so.0 "$(DESTDIR)$(PREFIX)/lib"
	ln -sf libtuneblas.so.0 "$(DESTDIR)$(PREFIX)/lib/libtuneblas.so"
	printf '%s\n' "prefix=$(PREFIX)" 'Name: TuneBLAS' 'Description: Tuned BLAS-style routines for OpenCL' \
	    'Version: $(VERSION)' 'Cflags: -I"$${prefix}/include"' 'Libs: -L"$${prefix}/lib" -ltuneblas -lOpenCL' \
	    'Libs.private: -ljansson -lm -pthread' > "$(DESTDIR)$(PREFIX)/lib/pkgconfig/tuneblas.pc"
	@[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ldconfig

uninstall:
	rm -f $(foreach file,$(INSTALLED),"$(DESTDIR)$(PREFIX)/$(file)")
