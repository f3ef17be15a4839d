check_LTLIBRARIES = tests/libsupport.la
tests_libsupport_la_SOURCES = \
	tests/support/listing.c tests/support/listing.h \
	tests/support/random.h \
	tests/support/random_records.c tests/support/random_records.h \
	tests/support/tap.c tests/support/tap.h

LDADD = tests/libsupport.la tools/libcli.la $(toolkit_libs)

check_PROGRAMS = tests/list-trace tests/make-perf-data tests/random-trace
tests_list_trace_SOURCES = tests/support/list_trace.c
tests_make_perf_data_SOURCES = tests/support/make_perf_data.c
tests_random_trace_SOURCES = tests/support/random_trace.c

unit_tests = tests/unit/counting tests/unit/histograms tests/unit/versions tests/unit/writer
check_PROGRAMS += $(unit_tests)

script_tests = \
	tests/cli/addresses.sh \
	tests/cli/blocks.sh \
	tests/cli/branches.sh \
	tests/cli/embed.sh \
	tests/cli/format.sh \
	tests/cli/hot.sh \
	tests/cli/import.sh \
	tests/cli/install.sh \
	tests/cli/mem.sh \
	tests/cli/objects.sh \
	tests/cli/raw.sh \
	tests/cli/recordings.sh \
	tests/cli/usage.sh
capture_script_tests = tests/cli/module.sh tests/cli/record.sh tests/cli/record_objects.sh \
	tests/cli/record_perf.sh tests/cli/record_step.sh

TESTS = $(unit_tests) $(script_tests)

if CAPTURE
unit_tests += tests/unit/device_cpu tests/unit/kallsyms tests/unit/perf_plan
tests_unit_perf_plan_SOURCES = tests/unit/perf_plan.c tests/support/played_machine.c \
	tests/support/played_machine.h
TESTS += $(capture_script_tests)
endif

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh --comments
AM_TESTS_ENVIRONMENT = export BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)' CC='$(CC)' \
	MAKE='$(MAKE)' SANITIZER_CFLAGS='$(SANITIZER_CFLAGS)' HAVE_DEMANGLER='$(with_demangler)' \
	HAVE_LIBDW='$(with_libdw)' HAVE_LIBPFM='$(with_libpfm)' HAVE_ZYDIS='$(with_zydis)';

EXTRA_DIST += $(script_tests) $(capture_script_tests) testdata tests/bench tests/guest tests/programs \
	tests/support/check_blocks.awk \
	tests/support/count_branches.awk \
	tests/support/harness.sh \
	tests/support/loop.sh \
	tests/support/perf_data.sh \
	tests/support/programs.sh

# See docs/performance.md.
.PHONY: bench
bench: all
	BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)' $(srcdir)/tests/bench/run
