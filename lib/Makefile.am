pkginclude_HEADERS = \
	lib/include/pebt/error.h \
	lib/include/pebt/reader.h \
	lib/include/pebt/recording.h \
	lib/include/pebt/sample.h \
	lib/include/pebt/version.h \
	lib/include/pebt/writer.h

# libpebt exports the reader and the writer only. The tools and the tests link these two instead.
noinst_LTLIBRARIES = lib/libtrace.la
noinst_LIBRARIES = lib/libtoolkit.a

lib_LTLIBRARIES = libpebt.la
libpebt_la_SOURCES =
libpebt_la_LIBADD = lib/libtrace.la
libpebt_la_LDFLAGS = -version-info 0:0:0 -Wl,--version-script=$(srcdir)/lib/libpebt.map
EXTRA_libpebt_la_DEPENDENCIES = $(srcdir)/lib/libpebt.map
pkgconfig_DATA = libpebt.pc
EXTRA_DIST += lib/libpebt.map

lib_libtrace_la_LIBADD = $(ZSTD_LIBS)
lib_libtrace_la_SOURCES = \
	lib/base/arena.c lib/base/arena.h \
	lib/base/array.c lib/base/array.h \
	lib/base/buffer.c lib/base/buffer.h \
	lib/base/compiler.h \
	lib/base/crc32c.c lib/base/crc32c.h \
	lib/base/cursor.c lib/base/cursor.h \
	lib/base/error.c lib/base/error.h \
	lib/base/file_image.c lib/base/file_image.h \
	lib/base/hash.c lib/base/hash.h \
	lib/base/histograms.c lib/base/histograms.h \
	lib/base/input.c lib/base/input.h \
	lib/base/key_table.c lib/base/key_table.h \
	lib/base/lines.c lib/base/lines.h \
	lib/base/nearest.c lib/base/nearest.h \
	lib/base/notes.c lib/base/notes.h \
	lib/base/number_set.c lib/base/number_set.h \
	lib/base/numbers.h \
	lib/base/output.c lib/base/output.h \
	lib/base/sized_struct.c lib/base/sized_struct.h \
	lib/base/sort.c lib/base/sort.h \
	lib/base/spool.c lib/base/spool.h \
	lib/base/string_table.c lib/base/string_table.h \
	lib/base/text.c lib/base/text.h \
	lib/base/unpacker.c lib/base/unpacker.h \
	lib/base/word_map.c lib/base/word_map.h \
	lib/base/words.c lib/base/words.h \
	lib/base/workers.c lib/base/workers.h \
	lib/format/batch.c lib/format/batch.h \
	lib/format/batch_builder.c lib/format/batch_builder.h \
	lib/format/batch_encoder.c lib/format/batch_encoder.h \
	lib/format/batch_pipeline.c lib/format/batch_pipeline.h \
	lib/format/batch_places.c lib/format/batch_places.h \
	lib/format/catalog.c lib/format/catalog.h \
	lib/format/chunk_job.c lib/format/chunk_job.h \
	lib/format/chunk_stream.c lib/format/chunk_stream.h \
	lib/format/chunk_writer.c lib/format/chunk_writer.h \
	lib/format/column_reader.c lib/format/column_reader.h \
	lib/format/column_writer.c lib/format/column_writer.h \
	lib/format/first_plane.c lib/format/first_plane.h \
	lib/format/framing.c lib/format/framing.h \
	lib/format/graph.c lib/format/graph.h \
	lib/format/graph_cycles.c lib/format/graph_cycles.h \
	lib/format/graph_decoder.c lib/format/graph_decoder.h \
	lib/format/graph_encoder.c lib/format/graph_encoder.h \
	lib/format/graph_walk.c lib/format/graph_walk.h \
	lib/format/index.h \
	lib/format/index_reader.c lib/format/index_reader.h \
	lib/format/integers.c lib/format/integers.h \
	lib/format/object_codec.c lib/format/object_codec.h \
	lib/format/reader.c \
	lib/format/record_check.c lib/format/record_check.h \
	lib/format/recording_codec.c lib/format/recording_codec.h \
	lib/format/records.c lib/format/records.h \
	lib/format/scan.c lib/format/scan.h \
	lib/format/schema.c lib/format/schema.h \
	lib/format/slot_table.c lib/format/slot_table.h \
	lib/format/summarise.c lib/format/summarise.h \
	lib/format/summary.c lib/format/summary.h \
	lib/format/table_stream.c lib/format/table_stream.h \
	lib/format/use_writer.c lib/format/use_writer.h \
	lib/format/writer.c lib/format/writer.h \
	lib/model/address_space.c lib/model/address_space.h \
	lib/model/contents.c lib/model/contents.h \
	lib/model/cpu_models.c lib/model/cpu_models.h \
	lib/model/data_source.c lib/model/data_source.h \
	lib/model/description.c lib/model/description.h \
	lib/model/draft.h \
	lib/model/ending.c lib/model/ending.h \
	lib/model/events.c lib/model/events.h \
	lib/model/location.h \
	lib/model/mappings.c lib/model/mappings.h \
	lib/model/object_list.c lib/model/object_list.h \
	lib/model/order_queue.c lib/model/order_queue.h \
	lib/model/piece_tree.c lib/model/piece_tree.h \
	lib/model/processes.c lib/model/processes.h \
	lib/model/provenance.c lib/model/provenance.h \
	lib/model/registers.c lib/model/registers.h \
	lib/model/span.c lib/model/span.h

lib_libtoolkit_a_SOURCES = \
	lib/analysis/arc_usage.c lib/analysis/arc_usage.h \
	lib/analysis/artefacts.c lib/analysis/artefacts.h \
	lib/analysis/batch_counts.c lib/analysis/batch_counts.h \
	lib/analysis/block_counts.c lib/analysis/block_counts.h \
	lib/analysis/blocks.c lib/analysis/blocks.h \
	lib/analysis/branch_counts.c lib/analysis/branch_counts.h \
	lib/analysis/branch_table.c lib/analysis/branch_table.h \
	lib/analysis/branch_trace.c lib/analysis/branch_trace.h \
	lib/analysis/branches.c lib/analysis/branches.h \
	lib/analysis/call_tree.c lib/analysis/call_tree.h \
	lib/analysis/decoded_blocks.c lib/analysis/decoded_blocks.h \
	lib/analysis/executions.c lib/analysis/executions.h \
	lib/analysis/flow_graph.c lib/analysis/flow_graph.h \
	lib/analysis/hot.c lib/analysis/hot.h \
	lib/analysis/identity.c lib/analysis/identity.h \
	lib/analysis/listings.c lib/analysis/listings.h \
	lib/analysis/memory.c lib/analysis/memory.h \
	lib/analysis/module.c lib/analysis/module.h \
	lib/analysis/outcomes.c lib/analysis/outcomes.h \
	lib/analysis/overview.c lib/analysis/overview.h \
	lib/analysis/path.c lib/analysis/path.h \
	lib/analysis/range_faults.c lib/analysis/range_faults.h \
	lib/analysis/range_table.c lib/analysis/range_table.h \
	lib/analysis/ranking.c lib/analysis/ranking.h \
	lib/analysis/readings.c lib/analysis/readings.h \
	lib/analysis/sampled_ips.c lib/analysis/sampled_ips.h \
	lib/analysis/selection_survey.c lib/analysis/selection_survey.h \
	lib/analysis/stacks.h \
	lib/analysis/symbolizer.c lib/analysis/symbolizer.h \
	lib/analysis/tally.h \
	lib/analysis/timeline.c lib/analysis/timeline.h \
	lib/compare/causes.c \
	lib/compare/builds.c lib/compare/builds.h \
	lib/compare/code_index.c lib/compare/code_index.h \
	lib/compare/comparable.c \
	lib/compare/comparison.c lib/compare/comparison.h \
	lib/compare/coverage.c \
	lib/compare/locator.c lib/compare/locator.h \
	lib/compare/metrics.h \
	lib/compare/run.c lib/compare/run.h \
	lib/compare/run_measure.c \
	lib/compare/run_survey.c \
	lib/compare/statistics.c lib/compare/statistics.h \
	lib/compare/steps.h \
	lib/compare/trace_runs.c \
	lib/compare/verdicts.c \
	lib/decode/bts.c lib/decode/bts.h \
	lib/decode/lbr.c lib/decode/lbr.h \
	lib/decode/pebs.c lib/decode/pebs.h \
	lib/decode/pebs_memory.c lib/decode/pebs_memory.h \
	lib/decode/perf_abi.h \
	lib/decode/perf_deferred.c lib/decode/perf_deferred.h \
	lib/decode/perf_events.c lib/decode/perf_events.h \
	lib/decode/perf_features.c lib/decode/perf_features.h \
	lib/decode/perf_sample.c lib/decode/perf_sample.h \
	lib/decode/perf_sideband.c lib/decode/perf_sideband.h \
	lib/decode/raw_fields.h \
	lib/decode/script_line.c lib/decode/script_line.h \
	lib/decode/script_records.c lib/decode/script_records.h \
	lib/decode/simple_pebs.c lib/decode/simple_pebs.h \
	lib/edit/copy.c lib/edit/copy.h \
	lib/edit/criteria.c lib/edit/criteria.h \
	lib/edit/field_rules.c lib/edit/field_rules.h \
	lib/edit/merge_plan.c lib/edit/merge_plan.h \
	lib/edit/merger.c lib/edit/merger.h \
	lib/edit/needed_sideband.c lib/edit/needed_sideband.h \
	lib/edit/overlap.c lib/edit/overlap.h \
	lib/edit/part_reader.c lib/edit/part_reader.h \
	lib/edit/pseudonyms.c lib/edit/pseudonyms.h \
	lib/edit/redaction.c lib/edit/redaction.h \
	lib/edit/redaction_key.c lib/edit/redaction_key.h \
	lib/edit/respool.c lib/edit/respool.h \
	lib/edit/selection.c lib/edit/selection.h \
	lib/edit/selection_filter.c lib/edit/selection_filter.h \
	lib/edit/stack_verdicts.c lib/edit/stack_verdicts.h \
	lib/edit/verify.c lib/edit/verify.h \
	lib/export/bolt.c \
	lib/export/counted_sections.c \
	lib/export/folded.c \
	lib/export/object_choice.c \
	lib/export/object_profile.c lib/export/object_profile.h \
	lib/export/optimisers.h \
	lib/export/perf_data.c lib/export/perf_data.h \
	lib/export/perf_file.c lib/export/perf_file.h \
	lib/export/perf_records.c lib/export/perf_records.h \
	lib/export/perf_script.c lib/export/perf_script.h \
	lib/export/pprof.c \
	lib/export/replay.c lib/export/replay.h \
	lib/export/sink.c lib/export/sink.h \
	lib/export/stacks.h \
	lib/import/converter.c lib/import/converter.h \
	lib/import/import.c lib/import/import.h \
	lib/import/ingest.c lib/import/ingest.h \
	lib/import/inputs.c lib/import/inputs.h \
	lib/import/perf_data.c lib/import/perf_data.h \
	lib/import/perf_header.c lib/import/perf_header.h \
	lib/import/perf_records.c lib/import/perf_records.h \
	lib/import/perf_script.c lib/import/perf_script.h \
	lib/import/perf_stream.c lib/import/perf_stream.h \
	lib/import/raw.c lib/import/raw.h \
	lib/import/raw_pebs.c lib/import/raw_pebs.h \
	lib/import/script_events.c lib/import/script_events.h \
	lib/object/binary.c lib/object/binary.h \
	lib/object/demangle.c lib/object/demangle.h \
	lib/object/dwarf_lines.c lib/object/dwarf_lines.h \
	lib/object/eh_frame.c lib/object/eh_frame.h \
	lib/object/elf_file.c lib/object/elf_file.h \
	lib/object/elf_plt.c lib/object/elf_plt.h \
	lib/object/elf_symbols.c lib/object/elf_symbols.h \
	lib/object/embedder.c lib/object/embedder.h \
	lib/object/excerpt.c lib/object/excerpt.h \
	lib/object/jit_map.c lib/object/jit_map.h \
	lib/object/search.c lib/object/search.h \
	lib/object/witness.c lib/object/witness.h \
	lib/object/x86.c lib/object/x86.h \
	lib/object/x86_cache.c lib/object/x86_cache.h

if CAPTURE
pkginclude_HEADERS += kmod/pebt_device.h
lib_libtoolkit_a_SOURCES += \
	lib/capture/device/device_cpu.c lib/capture/device/device_cpu.h \
	lib/capture/device/device_source.c \
	lib/capture/device/simple_pebs_source.c \
	lib/capture/perf/diagnosis.c lib/capture/perf/diagnosis.h \
	lib/capture/perf/drainer.c lib/capture/perf/drainer.h \
	lib/capture/perf/perf_attr.c lib/capture/perf/perf_attr.h \
	lib/capture/perf/perf_counters.c lib/capture/perf/perf_counters.h \
	lib/capture/perf/perf_feed.c lib/capture/perf/perf_feed.h \
	lib/capture/perf/perf_plan.c lib/capture/perf/perf_plan.h \
	lib/capture/perf/perf_ring.c lib/capture/perf/perf_ring.h \
	lib/capture/perf/perf_source.c \
	lib/capture/perf/perf_totals.c lib/capture/perf/perf_totals.h \
	lib/capture/perf/precision.c lib/capture/perf/precision.h \
	lib/capture/recorder/output_guard.c lib/capture/recorder/output_guard.h \
	lib/capture/recorder/recorder.c lib/capture/recorder/recorder.h \
	lib/capture/recorder/source_choice.c lib/capture/recorder/source_choice.h \
	lib/capture/recorder/survey.c lib/capture/recorder/survey.h \
	lib/capture/request/branch_events.c lib/capture/request/branch_events.h \
	lib/capture/request/event_names.c lib/capture/request/event_names.h \
	lib/capture/request/event_spec.c lib/capture/request/event_spec.h \
	lib/capture/request/pfm.c lib/capture/request/pfm.h \
	lib/capture/request/sampling.c lib/capture/request/sampling.h \
	lib/capture/request/source.h \
	lib/capture/selftest/check.c lib/capture/selftest/check.h \
	lib/capture/selftest/judges.c lib/capture/selftest/judges.h \
	lib/capture/selftest/loop_code.S \
	lib/capture/selftest/loop_layout.h \
	lib/capture/selftest/loops.c lib/capture/selftest/loops.h \
	lib/capture/selftest/selftest.c lib/capture/selftest/selftest.h \
	lib/capture/system/affinity.c lib/capture/system/affinity.h \
	lib/capture/system/child.c lib/capture/system/child.h \
	lib/capture/system/cpuid.c lib/capture/system/cpuid.h \
	lib/capture/system/group_sentinel.c lib/capture/system/group_sentinel.h \
	lib/capture/system/kallsyms.c lib/capture/system/kallsyms.h \
	lib/capture/system/kernel_maps.c lib/capture/system/kernel_maps.h \
	lib/capture/system/live_objects.c lib/capture/system/live_objects.h \
	lib/capture/system/machine.c lib/capture/system/machine.h \
	lib/capture/system/own_process.c lib/capture/system/own_process.h \
	lib/capture/system/pmus.c lib/capture/system/pmus.h \
	lib/capture/system/process_maps.c lib/capture/system/process_maps.h \
	lib/capture/system/running.c lib/capture/system/running.h \
	lib/capture/system/system_files.c lib/capture/system/system_files.h
include lib/capture/step/Makefile.am
endif
