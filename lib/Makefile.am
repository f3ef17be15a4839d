pkginclude_HEADERS = \
	lib/include/pebt/error.h \
	lib/include/pebt/query.h \
	lib/include/pebt/reader.h \
	lib/include/pebt/recording.h \
	lib/include/pebt/sample.h \
	lib/include/pebt/version.h \
	lib/include/pebt/writer.h

# libpebt is the first, with only its API exported. The tools and the tests link these two instead.
noinst_LTLIBRARIES = lib/libtrace.la
noinst_LIBRARIES = lib/libtoolkit.a

lib_LTLIBRARIES = libpebt.la
libpebt_la_SOURCES =
libpebt_la_LIBADD = lib/libtrace.la
libpebt_la_LDFLAGS = -version-info 1:0:1 -Wl,--version-script=$(srcdir)/lib/libpebt.map
EXTRA_libpebt_la_DEPENDENCIES = $(srcdir)/lib/libpebt.map
pkgconfig_DATA = libpebt.pc
EXTRA_DIST += lib/libpebt.map

# The page's viewer is built in, as C strings.
include lib/render/page/viewer/files.am
EXTRA_DIST += lib/render/page/embed.sh lib/render/page/viewer
CLEANFILES = lib/render/page/assets.inc
lib/render/page/viewer.$(OBJEXT): lib/render/page/assets.inc
lib/render/page/assets.inc: $(srcdir)/lib/render/page/embed.sh $(addprefix $(srcdir)/lib/render/page/viewer/,$(viewer_files))
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $< $(srcdir)/lib/render/page/viewer $(viewer_files) >$@.new && mv $@.new $@

lib_libtrace_la_LIBADD = $(ZSTD_LIBS) $(DW_LIBS) $(ELF_LIBS) $(ZYDIS_LIBS) $(DEMANGLE_LIBS) $(LZMA_LIBS) $(ZLIB_LIBS) -lm
lib_libtrace_la_SOURCES = \
	lib/base/arena.c lib/base/arena.h \
	lib/base/array.c lib/base/array.h \
	lib/base/buffer.c lib/base/buffer.h \
	lib/base/compiler.h \
	lib/base/crc32c.c lib/base/crc32c.h \
	lib/base/cursor.c lib/base/cursor.h \
	lib/base/error.c lib/base/error.h \
	lib/base/file_image.c lib/base/file_image.h \
	lib/base/gzip.c lib/base/gzip.h \
	lib/base/hash.c lib/base/hash.h \
	lib/base/histograms.c lib/base/histograms.h \
	lib/base/huge_pages.c lib/base/huge_pages.h \
	lib/base/input.c lib/base/input.h \
	lib/base/key_table.c lib/base/key_table.h \
	lib/base/lines.c lib/base/lines.h \
	lib/base/nearest.c lib/base/nearest.h \
	lib/base/notes.c lib/base/notes.h \
	lib/base/number_set.c lib/base/number_set.h \
	lib/base/numbering.c lib/base/numbering.h \
	lib/base/numbers.h \
	lib/base/output.c lib/base/output.h \
	lib/base/sink.c lib/base/sink.h \
	lib/base/sized_struct.c lib/base/sized_struct.h \
	lib/base/sort.c lib/base/sort.h \
	lib/base/spool.c lib/base/spool.h \
	lib/base/string_table.c lib/base/string_table.h \
	lib/base/text.c lib/base/text.h \
	lib/base/unpacker.c lib/base/unpacker.h \
	lib/base/word_map.c lib/base/word_map.h \
	lib/base/words.c lib/base/words.h \
	lib/base/workers.c lib/base/workers.h \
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
	lib/format/columns/column_reader.c lib/format/columns/column_reader.h \
	lib/format/columns/column_writer.c lib/format/columns/column_writer.h \
	lib/format/columns/first_plane.c lib/format/columns/first_plane.h \
	lib/format/columns/integers.c lib/format/columns/integers.h \
	lib/format/columns/object_codec.c lib/format/columns/object_codec.h \
	lib/format/columns/recording_codec.c lib/format/columns/recording_codec.h \
	lib/format/columns/schema.c lib/format/columns/schema.h \
	lib/format/columns/summarise.c lib/format/columns/summarise.h \
	lib/format/columns/summary.c lib/format/columns/summary.h \
	lib/format/columns/table_reader.c lib/format/columns/table_reader.h \
	lib/format/columns/table_stream.c lib/format/columns/table_stream.h \
	lib/format/container/chunk_stream.c lib/format/container/chunk_stream.h \
	lib/format/container/framing.c lib/format/container/framing.h \
	lib/format/container/index.h \
	lib/format/read/arc_usage.c lib/format/read/arc_usage.h \
	lib/format/read/artefacts.c lib/format/read/artefacts.h \
	lib/format/read/batch.c lib/format/read/batch.h \
	lib/format/read/batch_check.c lib/format/read/batch_check.h \
	lib/format/read/batch_counts.c lib/format/read/batch_counts.h \
	lib/format/read/batch_ips.c lib/format/read/batch_ips.h \
	lib/format/read/batch_view.c lib/format/read/batch_view.h \
	lib/format/read/catalog.c lib/format/read/catalog.h \
	lib/format/read/chunk_job.c lib/format/read/chunk_job.h \
	lib/format/read/index_reader.c lib/format/read/index_reader.h \
	lib/format/read/reader.c \
	lib/format/read/records.c lib/format/read/records.h \
	lib/format/read/scan.c lib/format/read/scan.h \
	lib/format/stacks/graph.c lib/format/stacks/graph.h \
	lib/format/stacks/graph_cycles.c lib/format/stacks/graph_cycles.h \
	lib/format/stacks/graph_decoder.c lib/format/stacks/graph_decoder.h \
	lib/format/stacks/graph_encoder.c lib/format/stacks/graph_encoder.h \
	lib/format/stacks/graph_walk.c lib/format/stacks/graph_walk.h \
	lib/format/stacks/use_writer.c lib/format/stacks/use_writer.h \
	lib/format/write/batch_builder.c lib/format/write/batch_builder.h \
	lib/format/write/batch_encoder.c lib/format/write/batch_encoder.h \
	lib/format/write/batch_locations.c lib/format/write/batch_locations.h \
	lib/format/write/batch_pipeline.c lib/format/write/batch_pipeline.h \
	lib/format/write/chunk_writer.c lib/format/write/chunk_writer.h \
	lib/format/write/record_check.c lib/format/write/record_check.h \
	lib/format/write/slot_table.c lib/format/write/slot_table.h \
	lib/format/write/writer.c lib/format/write/writer.h \
	lib/import/import.c lib/import/import.h \
	lib/import/ingest.c lib/import/ingest.h \
	lib/import/perf_data.c lib/import/perf_data.h \
	lib/import/perf_header.c lib/import/perf_header.h \
	lib/import/perf_records.c lib/import/perf_records.h \
	lib/import/perf_script.c lib/import/perf_script.h \
	lib/import/perf_stream.c lib/import/perf_stream.h \
	lib/import/raw.c lib/import/raw.h \
	lib/import/raw_options.h \
	lib/import/raw_pebs.c lib/import/raw_pebs.h \
	lib/import/script_events.c lib/import/script_events.h \
	lib/import/script_names.c lib/import/script_names.h \
	lib/model/address_space.c lib/model/address_space.h \
	lib/model/contents.c lib/model/contents.h \
	lib/model/cpu_models.c lib/model/cpu_models.h \
	lib/model/data_source.c lib/model/data_source.h \
	lib/model/description.c lib/model/description.h \
	lib/model/draft.h \
	lib/model/ending.c lib/model/ending.h \
	lib/model/events.c lib/model/events.h \
	lib/model/loaded_objects.c lib/model/loaded_objects.h \
	lib/model/location.h \
	lib/model/mappings.c lib/model/mappings.h \
	lib/model/object_list.c lib/model/object_list.h \
	lib/model/order_queue.c lib/model/order_queue.h \
	lib/model/piece_tree.c lib/model/piece_tree.h \
	lib/model/privilege.h \
	lib/model/processes.c lib/model/processes.h \
	lib/model/provenance.c lib/model/provenance.h \
	lib/model/range_faults.c lib/model/range_faults.h \
	lib/model/registers.c lib/model/registers.h \
	lib/model/same_object.h \
	lib/model/samples.c lib/model/samples.h \
	lib/model/span.c lib/model/span.h \
	lib/model/stored_hash.c lib/model/stored_hash.h \
	lib/model/tally.h \
	lib/query/branch_evidence.c lib/query/branch_evidence.h \
	lib/query/counts/branch_counting.c lib/query/counts/branch_counting.h \
	lib/query/counts/branch_counts.c lib/query/counts/branch_counts.h \
	lib/query/counts/branch_table.c lib/query/counts/branch_table.h \
	lib/query/counts/branch_trace.c lib/query/counts/branch_trace.h \
	lib/query/counts/ip_table.c lib/query/counts/ip_table.h \
	lib/query/counts/overview.c lib/query/counts/overview.h \
	lib/query/counts/packed_tally.c lib/query/counts/packed_tally.h \
	lib/query/counts/range_table.c lib/query/counts/range_table.h \
	lib/query/counts/thread_ends.c lib/query/counts/thread_ends.h \
	lib/query/each_recording.c lib/query/each_recording.h \
	lib/query/lookup.c \
	lib/query/merge/chunk_copy.c lib/query/merge/chunk_copy.h \
	lib/query/merge/copy.c lib/query/merge/copy.h \
	lib/query/merge/merge_plan.c lib/query/merge/merge_plan.h \
	lib/query/merge/merger.c lib/query/merge/merger.h \
	lib/query/merge/needed_sideband.c lib/query/merge/needed_sideband.h \
	lib/query/merge/overlap.c lib/query/merge/overlap.h \
	lib/query/merge/part_reader.c lib/query/merge/part_reader.h \
	lib/query/merge/respool.c lib/query/merge/respool.h \
	lib/query/naming/dso.c lib/query/naming/dso.h \
	lib/query/naming/identity.c lib/query/naming/identity.h \
	lib/query/naming/local_search.c lib/query/naming/local_search.h \
	lib/query/naming/source_frames.c lib/query/naming/source_frames.h \
	lib/query/naming/source_text.c lib/query/naming/source_text.h \
	lib/query/naming/symbolizer.c lib/query/naming/symbolizer.h \
	lib/query/numbered_stacks.c lib/query/numbered_stacks.h \
	lib/query/pass/converter.c lib/query/pass/converter.h \
	lib/query/pass/inputs.c lib/query/pass/inputs.h \
	lib/query/pass/pass.c lib/query/pass/pass.h \
	lib/query/query.c lib/query/query.h \
	lib/query/run.c \
	lib/query/select/criteria.c lib/query/select/criteria.h \
	lib/query/select/selection.c lib/query/select/selection.h \
	lib/query/select/selection_filter.c lib/query/select/selection_filter.h \
	lib/query/select/stack_verdicts.c lib/query/select/stack_verdicts.h \
	lib/query/selection_survey.c lib/query/selection_survey.h \
	lib/symbols/dwarf/dwarf_accesses.c lib/symbols/dwarf/dwarf_accesses.h \
	lib/symbols/dwarf/dwarf_file.c lib/symbols/dwarf/dwarf_file.h \
	lib/symbols/dwarf/dwarf_globals.c lib/symbols/dwarf/dwarf_globals.h \
	lib/symbols/dwarf/dwarf_lines.c lib/symbols/dwarf/dwarf_lines.h \
	lib/symbols/dwarf/dwarf_members.c lib/symbols/dwarf/dwarf_members.h \
	lib/symbols/dwarf/dwarf_scopes.c lib/symbols/dwarf/dwarf_scopes.h \
	lib/symbols/dwarf/dwarf_tree.c lib/symbols/dwarf/dwarf_tree.h \
	lib/symbols/dwarf/dwarf_units.c lib/symbols/dwarf/dwarf_units.h \
	lib/symbols/elf/eh_frame.c lib/symbols/elf/eh_frame.h \
	lib/symbols/elf/elf_file.c lib/symbols/elf/elf_file.h \
	lib/symbols/elf/elf_plt.c lib/symbols/elf/elf_plt.h \
	lib/symbols/elf/elf_symbols.c lib/symbols/elf/elf_symbols.h \
	lib/symbols/elf/go_table.c lib/symbols/elf/go_table.h \
	lib/symbols/elf/mini_debuginfo.c lib/symbols/elf/mini_debuginfo.h \
	lib/symbols/embed/embedder.c lib/symbols/embed/embedder.h \
	lib/symbols/embed/excerpt.c lib/symbols/embed/excerpt.h \
	lib/symbols/isa/x86.c lib/symbols/isa/x86.h \
	lib/symbols/isa/x86_cache.c lib/symbols/isa/x86_cache.h \
	lib/symbols/isa/x86_moves.c lib/symbols/isa/x86_moves.h \
	lib/symbols/jit/jitdump.c lib/symbols/jit/jitdump.h \
	lib/symbols/jit/perf_map.c lib/symbols/jit/perf_map.h \
	lib/symbols/names/demangle.c lib/symbols/names/demangle.h \
	lib/symbols/names/function_names.c lib/symbols/names/function_names.h \
	lib/symbols/search/binary.c lib/symbols/search/binary.h \
	lib/symbols/search/debuginfod.c lib/symbols/search/debuginfod.h \
	lib/symbols/search/jit_names.c lib/symbols/search/jit_names.h \
	lib/symbols/search/jit_registry.c lib/symbols/search/jit_registry.h \
	lib/symbols/search/known_branches.c lib/symbols/search/known_branches.h \
	lib/symbols/search/search.c lib/symbols/search/search.h \
	lib/symbols/unwind/cfi.c lib/symbols/unwind/cfi.h \
	lib/symbols/unwind/frame_rules.c lib/symbols/unwind/frame_rules.h \
	lib/symbols/unwind/frame_state.h \
	lib/symbols/unwind/unwind.c lib/symbols/unwind/unwind.h

lib_libtoolkit_a_SOURCES = \
	lib/analysis/blocks/block.h \
	lib/analysis/blocks/block_counts.c lib/analysis/blocks/block_counts.h \
	lib/analysis/blocks/blocks.c lib/analysis/blocks/blocks.h \
	lib/analysis/blocks/decoded_blocks.c lib/analysis/blocks/decoded_blocks.h \
	lib/analysis/blocks/flow_graph.c lib/analysis/blocks/flow_graph.h \
	lib/analysis/blocks/listings.c lib/analysis/blocks/listings.h \
	lib/analysis/blocks/path.c lib/analysis/blocks/path.h \
	lib/analysis/branches/branches.c lib/analysis/branches/branches.h \
	lib/analysis/branches/outcomes.c lib/analysis/branches/outcomes.h \
	lib/analysis/branches/penalties.c lib/analysis/branches/penalties.h \
	lib/analysis/calls/calls.c lib/analysis/calls/calls.h \
	lib/analysis/findings/candidates.c lib/analysis/findings/candidates.h \
	lib/analysis/findings/choice.c \
	lib/analysis/findings/findings.c lib/analysis/findings/findings.h \
	lib/analysis/findings/in_branches.c \
	lib/analysis/findings/in_samples.c \
	lib/analysis/flow/branch_roles.c lib/analysis/flow/branch_roles.h \
	lib/analysis/flow/episodes.c lib/analysis/flow/episodes.h \
	lib/analysis/flow/flow_walk.c lib/analysis/flow/flow_walk.h \
	lib/analysis/latency/between.c \
	lib/analysis/latency/latency.c lib/analysis/latency/latency.h \
	lib/analysis/latency/range_clock.c lib/analysis/latency/range_clock.h \
	lib/analysis/loops/control_flow.c lib/analysis/loops/control_flow.h \
	lib/analysis/loops/loop_report.c lib/analysis/loops/loop_report.h \
	lib/analysis/loops/loops.c lib/analysis/loops/loops.h \
	lib/analysis/loops/nesting.c lib/analysis/loops/nesting.h \
	lib/analysis/paths/correlations.c lib/analysis/paths/correlations.h \
	lib/analysis/paths/paths.c lib/analysis/paths/paths.h \
	lib/analysis/ranking.c lib/analysis/ranking.h \
	lib/analysis/samples/call_tree.c lib/analysis/samples/call_tree.h \
	lib/analysis/samples/data_groups.c lib/analysis/samples/data_groups.h \
	lib/analysis/samples/data_names.c lib/analysis/samples/data_names.h \
	lib/analysis/samples/hot.c lib/analysis/samples/hot.h \
	lib/analysis/samples/hot_rows.c lib/analysis/samples/hot_rows.h \
	lib/analysis/samples/memory.c lib/analysis/samples/memory.h \
	lib/analysis/samples/memory_tally.c lib/analysis/samples/memory_tally.h \
	lib/analysis/samples/readings.c lib/analysis/samples/readings.h \
	lib/analysis/samples/sampled_code.c lib/analysis/samples/sampled_code.h \
	lib/analysis/samples/sampled_ips.c lib/analysis/samples/sampled_ips.h \
	lib/analysis/samples/sampled_stacks.c lib/analysis/samples/sampled_stacks.h \
	lib/analysis/samples/sharing.c lib/analysis/samples/sharing.h \
	lib/analysis/samples/thread_stacks.c lib/analysis/samples/thread_stacks.h \
	lib/analysis/samples/threads.c lib/analysis/samples/threads.h \
	lib/analysis/samples/timeline.c lib/analysis/samples/timeline.h \
	lib/analysis/samples/tracks.c lib/analysis/samples/tracks.h \
	lib/compare/attributions.c lib/compare/attributions.h \
	lib/compare/builds.c lib/compare/builds.h \
	lib/compare/causes.c \
	lib/compare/code_index.c lib/compare/code_index.h \
	lib/compare/comparable.c \
	lib/compare/comparing.c lib/compare/comparing.h \
	lib/compare/comparison.c lib/compare/comparison.h \
	lib/compare/coverage.c \
	lib/compare/locator.c lib/compare/locator.h \
	lib/compare/metrics.h \
	lib/compare/run.c lib/compare/run.h \
	lib/compare/run_code.c lib/compare/run_code.h \
	lib/compare/run_measure.c \
	lib/compare/run_parts.c \
	lib/compare/run_survey.c \
	lib/compare/statistics.c lib/compare/statistics.h \
	lib/compare/steps.h \
	lib/compare/trace_runs.c lib/compare/trace_runs.h \
	lib/compare/verdicts.c \
	lib/edit/field_rules.c lib/edit/field_rules.h \
	lib/edit/pseudonyms.c lib/edit/pseudonyms.h \
	lib/edit/redaction.c lib/edit/redaction.h \
	lib/edit/redaction_key.c lib/edit/redaction_key.h \
	lib/export/bolt.c \
	lib/export/callgrind/body.c lib/export/callgrind/body.h \
	lib/export/callgrind/branch_costs.c lib/export/callgrind/branch_costs.h \
	lib/export/callgrind/cycles.c lib/export/callgrind/cycles.h \
	lib/export/callgrind/estimate.c lib/export/callgrind/estimate.h \
	lib/export/callgrind/header.c lib/export/callgrind/header.h \
	lib/export/callgrind/lazy_binding.c lib/export/callgrind/lazy_binding.h \
	lib/export/callgrind/profile.c lib/export/callgrind/profile.h \
	lib/export/callgrind/sample_costs.c lib/export/callgrind/sample_costs.h \
	lib/export/counted_sections.c \
	lib/export/dataset/blocks_table.c \
	lib/export/dataset/branches_table.c \
	lib/export/dataset/cells.c lib/export/dataset/cells.h \
	lib/export/dataset/dataset.c lib/export/dataset/dataset.h \
	lib/export/dataset/named_ips.c lib/export/dataset/named_ips.h \
	lib/export/dataset/ranges_table.c \
	lib/export/dataset/recordings_table.c \
	lib/export/dataset/samples_table.c \
	lib/export/dataset/tables.h \
	lib/export/firefox/libs.c lib/export/firefox/libs.h \
	lib/export/firefox/profile.c lib/export/firefox/profile.h \
	lib/export/firefox/shared.c lib/export/firefox/shared.h \
	lib/export/firefox/table.c lib/export/firefox/table.h \
	lib/export/firefox/threads.c lib/export/firefox/threads.h \
	lib/export/folded.c \
	lib/export/functions.c lib/export/functions.h \
	lib/export/object_choice.c \
	lib/export/object_profile.c lib/export/object_profile.h \
	lib/export/optimisers.h \
	lib/export/parquet/column_chunk.c lib/export/parquet/column_chunk.h \
	lib/export/parquet/encodings.c lib/export/parquet/encodings.h \
	lib/export/parquet/pages.c lib/export/parquet/pages.h \
	lib/export/parquet/parquet.c lib/export/parquet/parquet.h \
	lib/export/parquet/schema.c lib/export/parquet/schema.h \
	lib/export/parquet/thrift.c lib/export/parquet/thrift.h \
	lib/export/perf_data.c lib/export/perf_data.h \
	lib/export/perf_file.c lib/export/perf_file.h \
	lib/export/perf_records.c lib/export/perf_records.h \
	lib/export/perf_script.c lib/export/perf_script.h \
	lib/export/pprof.c \
	lib/export/range_origin.c lib/export/range_origin.h \
	lib/export/replay.c lib/export/replay.h \
	lib/export/stacks.h \
	lib/render/page/data/branches.c lib/render/page/data/branches.h \
	lib/render/page/data/code.c lib/render/page/data/code.h \
	lib/render/page/data/columns.c lib/render/page/data/columns.h \
	lib/render/page/data/disassembly.c lib/render/page/data/disassembly.h \
	lib/render/page/data/findings.c lib/render/page/data/findings.h \
	lib/render/page/data/flow.c lib/render/page/data/flow.h \
	lib/render/page/data/loops.c lib/render/page/data/loops.h \
	lib/render/page/data/memory.c lib/render/page/data/memory.h \
	lib/render/page/data/overview.c lib/render/page/data/overview.h \
	lib/render/page/data/parts.c lib/render/page/data/parts.h \
	lib/render/page/data/places.c lib/render/page/data/places.h \
	lib/render/page/data/profile.c lib/render/page/data/profile.h \
	lib/render/page/data/samples.c lib/render/page/data/samples.h \
	lib/render/page/data/sources.c lib/render/page/data/sources.h \
	lib/render/page/page.c lib/render/page/page.h \
	lib/render/page/viewer.c lib/render/page/viewer.h \
	lib/render/text/document.h \
	lib/render/text/fields.c lib/render/text/fields.h \
	lib/render/text/json.c lib/render/text/json.h \
	lib/render/text/prose.c lib/render/text/prose.h \
	lib/render/text/table.c lib/render/text/table.h \
	lib/render/text/table_layout.c lib/render/text/table_layout.h \
	lib/render/views/addresses.c lib/render/views/addresses.h \
	lib/render/views/annotation.c lib/render/views/annotation.h \
	lib/render/views/block_table.c lib/render/views/block_table.h \
	lib/render/views/branches_table.c lib/render/views/branches_table.h \
	lib/render/views/calls_table.c lib/render/views/calls_table.h \
	lib/render/views/chain_notes.c lib/render/views/chain_notes.h \
	lib/render/views/correlation_table.c lib/render/views/correlation_table.h \
	lib/render/views/data_names.c lib/render/views/data_names.h \
	lib/render/views/diff_json.c lib/render/views/diff_json.h \
	lib/render/views/diff_text.c lib/render/views/diff_text.h \
	lib/render/views/distributions.c lib/render/views/distributions.h \
	lib/render/views/dot_graph.c lib/render/views/dot_graph.h \
	lib/render/views/dump.c lib/render/views/dump.h \
	lib/render/views/dump_names.c lib/render/views/dump_names.h \
	lib/render/views/dump_path.c lib/render/views/dump_path.h \
	lib/render/views/dump_sample.c lib/render/views/dump_sample.h \
	lib/render/views/dump_sideband.c lib/render/views/dump_sideband.h \
	lib/render/views/hot_table.c lib/render/views/hot_table.h \
	lib/render/views/info_json.c lib/render/views/info_json.h \
	lib/render/views/info_text.c lib/render/views/info_text.h \
	lib/render/views/info_words.c lib/render/views/info_words.h \
	lib/render/views/latency_table.c lib/render/views/latency_table.h \
	lib/render/views/loop_table.c lib/render/views/loop_table.h \
	lib/render/views/memory_table.c lib/render/views/memory_table.h \
	lib/render/views/path_table.c lib/render/views/path_table.h \
	lib/render/views/ranked_table.c lib/render/views/ranked_table.h \
	lib/render/views/sample_annotation.c lib/render/views/sample_annotation.h \
	lib/render/views/sharing_table.c lib/render/views/sharing_table.h \
	lib/render/views/source_marker.c lib/render/views/source_marker.h \
	lib/render/views/stack_notes.c lib/render/views/stack_notes.h \
	lib/render/views/summary_view.c lib/render/views/summary_view.h \
	lib/render/views/thread_table.c lib/render/views/thread_table.h \
	lib/render/views/view.h

if CAPTURE
pkginclude_HEADERS += kmod/pebt_device.h
# A query asks the running system for its kernel and its vdso.
lib_libtrace_la_SOURCES += \
	lib/capture/system/kallsyms.c lib/capture/system/kallsyms.h \
	lib/capture/system/kernel_maps.c lib/capture/system/kernel_maps.h \
	lib/capture/system/live_objects.c lib/capture/system/live_objects.h \
	lib/capture/system/process_maps.c lib/capture/system/process_maps.h \
	lib/capture/system/running.c lib/capture/system/running.h \
	lib/capture/system/system_files.c lib/capture/system/system_files.h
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
	lib/capture/system/live_jit.c lib/capture/system/live_jit.h \
	lib/capture/system/machine.c lib/capture/system/machine.h \
	lib/capture/system/own_process.c lib/capture/system/own_process.h \
	lib/capture/system/pmus.c lib/capture/system/pmus.h
include lib/capture/step/Makefile.am
endif
