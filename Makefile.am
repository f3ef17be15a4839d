ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib -I$(srcdir)/lib/include -I$(srcdir)/kmod $(ZSTD_CFLAGS) $(ELF_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(SANITIZER_CFLAGS)

toolkit_libs = lib/libtoolkit.a lib/libtrace.la $(DW_LIBS) $(ELF_LIBS) $(ZYDIS_LIBS) $(PFM_LIBS) $(DEMANGLE_LIBS) -lm

ARFLAGS = cr

AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror

EXTRA_DIST = CHANGELOG.md LICENSE README.md docs kmod quickstart

include lib/Makefile.am
include tools/Makefile.am
include tests/Makefile.am
include format-spec/Makefile.am

# For linters that are run from the top of the source tree.
.PHONY: print-flags
print-flags:
	@echo '$(DEFS) $(subst $(srcdir)/,,$(AM_CPPFLAGS)) $(AM_CFLAGS)'
