# Installing and packaging. LIB is the libraries' folder under PREFIX.
VERSION = $(shell sed -n 's/^CMAKE_PROJECT_VERSION:.*=//p' $(BUILD)/CMakeCache.txt)
REFRESH = [ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || [ "$$(uname)" != Linux ] || ldconfig

.PHONY: installable install uninstall deb symbols

installable: configure
	$(CONFIGURE) -DCMAKE_INSTALL_PREFIX:PATH="$(PREFIX)" -DCMAKE_INSTALL_LIBDIR:PATH="$(LIB)" >/dev/null
	$(call build,all tuneblas_man)

install: installable
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD) $(QUIET)
	$(REFRESH)

uninstall: installable
	DESTDIR="$(DESTDIR)" packaging/uninstall $(BUILD)
	$(REFRESH)

deb: configure
	rm -rf $(BUILD)/package
	$(MAKE) install DESTDIR="$(abspath $(BUILD))/package/debian/tuneblas" PREFIX=/usr \
	    LIB=lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	packaging/make-deb $(BUILD)/package/debian/tuneblas $(BUILD) $(VERSION)

# Rewrites the list that the tests hold the libraries to. Adding to it is a promise; removing breaks programs.
symbols: all
	packaging/list-symbols $(BUILD)/lib >packaging/symbols.txt
