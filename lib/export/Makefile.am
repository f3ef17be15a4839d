lib_libtoolkit_a_SOURCES += \
	lib/export/bolt.c \
	lib/export/callgrind/estimate.c \
	lib/export/callgrind/profile.c lib/export/callgrind/profile.h \
	lib/export/callgrind/writer.c \
	lib/export/counted_sections.c \
	lib/export/dashboards.c lib/export/dashboards.h \
	lib/export/dataset/dataset.c lib/export/dataset/dataset.h \
	lib/export/dataset/flow_tables.c \
	lib/export/dataset/recordings_table.c \
	lib/export/dataset/samples_table.c \
	lib/export/dataset/tables.c lib/export/dataset/tables.h \
	lib/export/firefox/profile.c \
	lib/export/firefox/shared.c lib/export/firefox/shared.h \
	lib/export/folded.c \
	lib/export/functions.c \
	lib/export/gcc/gcov_file.c \
	lib/export/gcc/source_profile.c lib/export/gcc/source_profile.h \
	lib/export/mean_period.h \
	lib/export/object_choice.c \
	lib/export/object_profile.c lib/export/object_profile.h \
	lib/export/parquet/column_chunk.c lib/export/parquet/column_chunk.h \
	lib/export/parquet/pages.c lib/export/parquet/pages.h \
	lib/export/parquet/parquet.c lib/export/parquet/parquet.h \
	lib/export/parquet/schema.c lib/export/parquet/schema.h \
	lib/export/parquet/thrift.c lib/export/parquet/thrift.h \
	lib/export/perf_data.c lib/export/perf_data.h \
	lib/export/perf_records.c lib/export/perf_records.h \
	lib/export/perf_script.c lib/export/perf_script.h \
	lib/export/pprof.c \
	lib/export/replay.c lib/export/replay.h \
	lib/export/stacks.h
