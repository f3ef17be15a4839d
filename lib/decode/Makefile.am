lib_libtrace_la_SOURCES += \
	lib/decode/bts.c \
	lib/decode/lbr.c lib/decode/branch_records.h \
	lib/decode/pebs.c lib/decode/pebs.h \
	lib/decode/pebs_memory.c \
	lib/decode/perf_abi.h \
	lib/decode/perf_deferred.c \
	lib/decode/perf_events.c lib/decode/perf_events.h \
	lib/decode/perf_features.c lib/decode/perf_features.h \
	lib/decode/perf_sample.c lib/decode/kernel_records.h \
	lib/decode/perf_sideband.c \
	lib/decode/raw_fields.h \
	lib/decode/registers.c lib/decode/registers.h \
	lib/decode/script_line.c lib/decode/script_line.h \
	lib/decode/script_records.c \
	lib/decode/simple_pebs.c lib/decode/simple_pebs.h
