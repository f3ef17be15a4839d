lib_libtrace_la_SOURCES += \
	lib/query/counts/branch_counts.c lib/query/counts/branch_counts.h \
	lib/query/counts/branch_adding.c \
	lib/query/counts/branch_table.c lib/query/counts/branch_table.h \
	lib/query/counts/branch_trace.c \
	lib/query/counts/ip_table.c \
	lib/query/counts/overview.c lib/query/counts/overview.h \
	lib/query/counts/packed_tally.h \
	lib/query/counts/range_table.c lib/query/counts/range_table.h \
	lib/query/counts/thread_ends.c lib/query/counts/thread_ends.h \
	lib/query/each_recording.c \
	lib/query/function_search.c lib/query/function_search.h \
	lib/query/lookup.c \
	lib/query/merge/copy.c lib/query/merge/copy.h \
	lib/query/merge/cuts.c \
	lib/query/merge/merge_plan.c lib/query/merge/merge_plan.h \
	lib/query/merge/merger.c lib/query/merge/merger.h \
	lib/query/merge/overlap.c \
	lib/query/merge/part_reader.c lib/query/merge/part_reader.h \
	lib/query/merge/respool.c \
	lib/query/naming/dso.c lib/query/naming/dso.h \
	lib/query/naming/identity.c lib/query/naming/identity.h \
	lib/query/naming/source_frames.c lib/query/naming/source_frames.h \
	lib/query/naming/source_text.c \
	lib/query/naming/symbolizer.c lib/query/naming/symbolizer.h \
	lib/query/numbered_stacks.c lib/query/numbered_stacks.h \
	lib/query/open.c \
	lib/query/pass/branch_evidence.c lib/query/pass/branch_evidence.h \
	lib/query/pass/converter.c \
	lib/query/pass/census.c lib/query/pass/census.h \
	lib/query/pass/inputs.c lib/query/pass/inputs.h \
	lib/query/pass/pass.c lib/query/pass/pass.h \
	lib/query/query.h \
	lib/query/reused_code.c lib/query/reused_code.h \
	lib/query/run.c \
	lib/query/select/chain_verdicts.c \
	lib/query/select/criteria.c lib/query/select/criteria.h \
	lib/query/select/selection.c lib/query/select/selection.h \
	lib/query/select/selection_filter.c \
	lib/query/select/stack_verdicts.c \
	lib/query/selection_survey.c \
	lib/query/state.h
