check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/support/in_process.c tests/support/in_process.h \
	tests/support/listing.c tests/support/listing.h \
	tests/support/random.h \
	tests/support/random_records.c tests/support/random_records.h \
	tests/support/tap.c tests/support/tap.h

LDADD = tests/libsupport.a $(command_libs)

check_PROGRAMS = tests/allows tests/edit-trace tests/list-trace tests/make-perf-data tests/random-trace \
	tests/remix-trace tests/wide-trace
tests_allows_SOURCES = tests/support/allows.c
tests_edit_trace_SOURCES = tests/support/edit_trace.c
tests_list_trace_SOURCES = tests/support/list_trace.c
tests_make_perf_data_SOURCES = tests/support/make_perf_data.c
tests_random_trace_SOURCES = tests/support/random_trace.c
tests_remix_trace_SOURCES = tests/support/remix_trace.c
tests_wide_trace_SOURCES = tests/support/wide_trace.c

unit_tests = tests/unit/address_spaces tests/unit/counting tests/unit/damage tests/unit/findings tests/unit/gate \
	tests/unit/histograms tests/unit/portable tests/unit/query tests/unit/versions tests/unit/writer tests/unit/instructions
fuzz_targets = tests/fuzz/symbol_files.c tests/fuzz/symbol_files.h tests/fuzz/targets.c tests/fuzz/targets.h
tests_unit_findings_SOURCES = tests/unit/findings.c $(fuzz_targets)
check_PROGRAMS += $(unit_tests)

check_PROGRAMS += examples/hot
examples_hot_CPPFLAGS = -I$(srcdir)/lib/include
examples_hot_LDADD = libpebt.la

# It needs Clang; tests/fuzz/run builds it.
EXTRA_PROGRAMS = tests/fuzzer
tests_fuzzer_SOURCES = tests/fuzz/fuzzer.c $(fuzz_targets)
tests_fuzzer_LDFLAGS = -Wc,-fsanitize=fuzzer

script_tests = \
	tests/cli/bench_suites.sh \
	tests/cli/query.sh \
	tests/cli/aarch64.sh \
	tests/cli/addresses.sh \
	tests/cli/bench.sh \
	tests/cli/blocks.sh \
	tests/cli/branches.sh \
	tests/cli/calls.sh \
	tests/cli/ci_jobs.sh \
	tests/cli/consumers.sh \
	tests/cli/damage.sh \
	tests/cli/diff.sh \
	tests/cli/diff_blame.sh \
	tests/cli/docs.sh \
	tests/cli/dump_names.sh \
	tests/cli/embed.sh \
	tests/cli/exact_callers.sh \
	tests/cli/export.sh \
	tests/cli/export_callgrind.sh \
	tests/cli/export_firefox.sh \
	tests/cli/format.sh \
	tests/cli/golden.sh \
	tests/cli/history.sh \
	tests/cli/hot.sh \
	tests/cli/import.sh \
	tests/cli/inlining.sh \
	tests/cli/install.sh \
	tests/cli/jitdump.sh \
	tests/cli/layout.sh \
	tests/cli/local_files.sh \
	tests/cli/loops.sh \
	tests/cli/mem.sh \
	tests/cli/mem_names.sh \
	tests/cli/merge.sh \
	tests/cli/names.sh \
	tests/cli/objects.sh \
	tests/cli/parquet.sh \
	tests/cli/parallel.sh \
	tests/cli/paths.sh \
	tests/cli/quickstart.sh \
	tests/cli/raw.sh \
	tests/cli/recordings.sh \
	tests/cli/redact.sh \
	tests/cli/report.sh \
	tests/cli/regions.sh \
	tests/cli/script.sh \
	tests/cli/select.sh \
	tests/cli/summary.sh \
	tests/cli/tables.sh \
	tests/cli/timeline.sh \
	tests/cli/usage.sh \
	tests/cli/viewer.sh \
	tests/cli/viewer_code.sh \
	tests/cli/viewer_comparison.sh
recorder_tests = \
	tests/cli/record.sh \
	tests/cli/record_callers.sh \
	tests/cli/record_chains.sh \
	tests/cli/record_confined.sh \
	tests/cli/record_flight.sh \
	tests/cli/record_model.sh \
	tests/cli/record_objects.sh \
	tests/cli/record_perf.sh \
	tests/cli/record_regions.sh \
	tests/cli/record_routes.sh \
	tests/cli/record_runtimes.sh \
	tests/cli/record_step.sh \
	tests/cli/record_unnoticed.sh \
	tests/cli/selftest.sh
capture_script_tests = tests/cli/spark.sh tests/cli/compilers.sh tests/cli/module.sh tests/cli/record_guest.sh \
	$(recorder_tests)

# For ThreadSanitizer.
threaded_tests = $(addprefix tests/cli/,record_regions.sh record_flight.sh record.sh import.sh embed.sh parallel.sh) \
	$(addprefix tests/unit/,query writer)

# The slowest start first, so that no core idles at the end.
TESTS =

if CAPTURE
unit_tests += tests/unit/device_cpu tests/unit/elf_files tests/unit/kallsyms tests/unit/machines \
	tests/unit/diagnosis tests/unit/judges tests/unit/perf_plan tests/unit/process_maps
played_machines = \
	tests/support/played/amd.c \
	tests/support/played/arm.c \
	tests/support/played/counters.c tests/support/played/counters.h \
	tests/support/played/intel.c \
	tests/support/played/kernel.c tests/support/played/kernel.h \
	tests/support/played/machine.h tests/support/played/machines.h \
	tests/support/played/planning.c tests/support/played/planning.h \
	tests/support/played/sysfs.c
tests_unit_diagnosis_SOURCES = tests/unit/diagnosis.c $(played_machines)
tests_unit_machines_SOURCES = tests/unit/machines.c $(played_machines)
tests_unit_perf_plan_SOURCES = tests/unit/perf_plan.c $(played_machines)
TESTS += $(capture_script_tests)
if STEP_SOURCE
unit_tests += tests/unit/assembler
endif
endif
TESTS += $(script_tests) $(unit_tests)

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh --comments
AM_TESTS_ENVIRONMENT = export BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)' CC='$(CC)' \
	MAKE='$(MAKE)' SANITIZER_CFLAGS='$(SANITIZER_CFLAGS)' HAVE_DEMANGLER='$(with_demangler)' \
	HAVE_LIBDW='$(with_libdw)' HAVE_LIBPFM='$(with_libpfm)' HAVE_LIBSODIUM='$(with_libsodium)' \
	HAVE_DEBUGINFOD='$(with_debuginfod)' HAVE_LIBLZMA='$(with_liblzma)' HAVE_ZYDIS='$(with_zydis)' \
	HAVE_LLVM='$(with_llvm)' HAVE_STATIC_RECORDER='$(static_recorder)';

EXTRA_DIST += $(script_tests) $(capture_script_tests) testdata tests/bench tests/fuzz/run tests/guest tests/package \
	tests/programs \
	tests/support/callgrind_records.awk \
	tests/support/chains.sh \
	tests/support/browser.sh \
	tests/support/check_blocks.awk \
	tests/support/consumers.sh \
	tests/support/contexts.sh \
	tests/support/count_branches.awk \
	tests/support/cross-arm64 \
	tests/support/docs.sh \
	tests/support/drive_browser.mjs \
	tests/support/emulated_stacks.awk \
	tests/support/engines.sh \
	tests/support/fetch-engines \
	tests/support/fetch-suites \
	tests/support/fleet.sh \
	tests/support/flows.sh \
	tests/support/guest.sh \
	tests/support/harness.sh \
	tests/support/in_page.js \
	tests/support/loop.sh \
	tests/support/page.sh \
	tests/support/perf_data.sh \
	tests/support/programs.sh \
	tests/support/suites.sh \
	tests/support/viewer.sh \
	tests/support/raw_buffers.sh \
	tests/support/repository.sh

.PHONY: clean-tests
clean-local: clean-tests
clean-tests:
	rm -rf cargo go-cache guest-*

# Under a minute: what needs no recorder, no emulator and no other tool's opinion.
quick_tests = $(addprefix tests/cli/,branches.sh diff.sh golden.sh hot.sh layout.sh mem.sh usage.sh) \
	$(addprefix tests/unit/,counting query writer)

.PHONY: check-quick
check-quick:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(quick_tests)'

# See docs/performance.md.
.PHONY: bench
bench: all tests/remix-trace tests/wide-trace
	BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)' $(srcdir)/tests/bench/run $(PARTS)
