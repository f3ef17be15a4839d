# A query asks the running system for its kernel and its vdso.
lib_libtrace_la_SOURCES += \
	lib/capture/system/kallsyms.c \
	lib/capture/system/kernel_maps.c lib/capture/system/kernel_maps.h \
	lib/capture/system/live_objects.c lib/capture/system/live_objects.h \
	lib/capture/system/process_maps.c lib/capture/system/process_maps.h \
	lib/capture/system/running.c lib/capture/system/running.h \
	lib/capture/system/system_files.c lib/capture/system/system_files.h

lib_libtoolkit_a_SOURCES += \
	lib/capture/device/device_cpu.c lib/capture/device/device_cpu.h \
	lib/capture/device/device_source.c \
	lib/capture/device/simple_pebs_source.c \
	lib/capture/perf/diagnosis.c \
	lib/capture/perf/drainer.c \
	lib/capture/perf/perf_attr.c lib/capture/perf/perf_attr.h \
	lib/capture/perf/perf_clock.c lib/capture/perf/perf_clock.h \
	lib/capture/perf/perf_counters.c lib/capture/perf/perf_counters.h \
	lib/capture/perf/perf_feed.c lib/capture/perf/perf_feed.h \
	lib/capture/perf/perf_plan.c lib/capture/perf/perf_plan.h \
	lib/capture/perf/perf_ring.c \
	lib/capture/perf/perf_source.c \
	lib/capture/perf/perf_totals.c lib/capture/perf/perf_totals.h \
	lib/capture/perf/precision.c \
	lib/capture/perf/waits.c lib/capture/perf/waits.h \
	lib/capture/recorder/checkout.c lib/capture/recorder/checkout.h \
	lib/capture/recorder/flight.c lib/capture/recorder/flight.h \
	lib/capture/recorder/recorder.c lib/capture/recorder/recorder.h \
	lib/capture/recorder/run_extent.c lib/capture/recorder/run_extent.h \
	lib/capture/recorder/source_choice.c lib/capture/recorder/source_choice.h \
	lib/capture/recorder/survey.c lib/capture/recorder/survey.h \
	lib/capture/request/benchmarking.c lib/capture/request/benchmarking.h \
	lib/capture/request/branch_events.c \
	lib/capture/request/event_names.c lib/capture/request/event_names.h \
	lib/capture/request/event_spec.c lib/capture/request/event_spec.h \
	lib/capture/request/model_sizes.c lib/capture/request/model_sizes.h \
	lib/capture/request/pfm.c lib/capture/request/model_events.h \
	lib/capture/request/sampling.c lib/capture/request/sampling.h \
	lib/capture/request/source.h \
	lib/capture/selftest/check.c \
	lib/capture/selftest/judges.c \
	lib/capture/selftest/loop_code.S \
	lib/capture/selftest/loop_layout.h \
	lib/capture/selftest/loops.c lib/capture/selftest/loops.h \
	lib/capture/selftest/selftest.c lib/capture/selftest/selftest.h \
	lib/capture/system/child.c lib/capture/system/child.h \
	lib/capture/system/command_output.c lib/capture/system/command_output.h \
	lib/capture/system/cpuid.c \
	lib/capture/system/group_sentinel.c \
	lib/capture/system/live_jit.c \
	lib/capture/system/machine.c lib/capture/system/machine.h \
	lib/capture/system/own_process.c lib/capture/system/own_process.h \
	lib/capture/system/sleeper.c lib/capture/system/sleeper.h \
	lib/capture/system/pmus.c lib/capture/system/pmus.h

include lib/capture/step/Makefile.am
