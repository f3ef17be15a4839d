ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/lib -I$(srcdir)/lib/include -I$(srcdir)/tools -I$(srcdir)/kmod $(ZSTD_CFLAGS) $(ELF_CFLAGS) $(LLVM_CPPFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(SANITIZER_CFLAGS)

toolkit_libs = lib/libtoolkit.a lib/libtrace.la $(ZYDIS_LIBS) $(PFM_LIBS)

ARFLAGS = cr

AM_DISTCHECK_CONFIGURE_FLAGS = --enable-werror

EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md LICENSE README.md action action.yml debian docs kmod quickstart

fleetdir = $(pkgdatadir)/fleet
dist_fleet_DATA = fleet/duckdb.sql fleet/profiles.sql fleet/questions.sql fleet/spark_job.py

include lib/Makefile.am
include tools/Makefile.am
include tests/Makefile.am
include format-spec/Makefile.am

# For linters that are run from the top of the source tree.
.PHONY: print-flags
print-flags:
	@echo '$(DEFS) $(subst $(srcdir)/,,$(AM_CPPFLAGS)) -I$(abs_builddir) $(AM_CFLAGS)'
