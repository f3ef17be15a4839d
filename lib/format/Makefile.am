lib_libtrace_la_SOURCES += \
	lib/format/columns/column_reader.c lib/format/columns/column_reader.h \
	lib/format/columns/column_writer.c lib/format/columns/column_writer.h \
	lib/format/columns/first_plane.c \
	lib/format/columns/integers.c lib/format/columns/integers.h \
	lib/format/columns/ip_sums.c lib/format/columns/ip_sums.h \
	lib/format/columns/object_codec.c lib/format/columns/object_codec.h \
	lib/format/columns/recording_codec.c lib/format/columns/recording_codec.h \
	lib/format/columns/schema.c lib/format/columns/schema.h \
	lib/format/columns/summarise.c \
	lib/format/columns/summary.c lib/format/columns/summary.h \
	lib/format/columns/table_reader.c lib/format/columns/table_reader.h \
	lib/format/columns/table_stream.c \
	lib/format/container/chunk_stream.c lib/format/container/chunk_stream.h \
	lib/format/container/framing.c lib/format/container/framing.h \
	lib/format/read/arc_usage.c \
	lib/format/read/artefacts.c lib/format/read/artefacts.h \
	lib/format/read/batch.c lib/format/read/batch.h \
	lib/format/read/batch_check.c \
	lib/format/read/batch_counts.c lib/format/read/batch_counts.h \
	lib/format/read/batch_ips.c \
	lib/format/read/batch_view.c lib/format/read/batch_view.h \
	lib/format/read/catalog.c lib/format/read/catalog.h \
	lib/format/read/chunk_job.c lib/format/read/chunk_job.h \
	lib/format/read/index_reader.c lib/format/read/index_reader.h \
	lib/format/read/reader.c \
	lib/format/read/records.c lib/format/read/records.h \
	lib/format/read/scan.c lib/format/read/scan.h \
	lib/format/stacks/graph.c lib/format/stacks/graph.h \
	lib/format/stacks/graph_cycles.c \
	lib/format/stacks/graph_decoder.c lib/format/stacks/graph_decoder.h \
	lib/format/stacks/graph_encoder.c lib/format/stacks/graph_encoder.h \
	lib/format/stacks/graph_walk.c \
	lib/format/stacks/stack_list.c lib/format/stacks/stack_list.h \
	lib/format/stacks/use_writer.c \
	lib/format/write/batch_builder.c lib/format/write/batch_builder.h \
	lib/format/write/batch_encoder.c \
	lib/format/write/batch_locations.c lib/format/write/batch_locations.h \
	lib/format/write/batch_pipeline.c lib/format/write/batch_pipeline.h \
	lib/format/write/chunk_writer.c lib/format/write/chunk_writer.h \
	lib/format/write/record_check.c \
	lib/format/write/slot_table.c \
	lib/format/write/writer.c lib/format/write/writer.h \
	lib/format/write/held_runs.c lib/format/write/writer_state.h
