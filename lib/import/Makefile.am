lib_libtrace_la_SOURCES += \
	lib/import/import.c lib/import/import.h \
	lib/import/ingest.c lib/import/ingest.h \
	lib/import/perf_data.c \
	lib/import/perf_header.c lib/import/perf_file.h \
	lib/import/perf_records.c \
	lib/import/perf_runs.c lib/import/perf_runs.h \
	lib/import/perf_script.c \
	lib/import/perf_stream.c lib/import/perf_stream.h \
	lib/import/raw.c \
	lib/import/raw_pebs.c \
	lib/import/importers.h \
	lib/import/script_names.c lib/import/script_names.h
