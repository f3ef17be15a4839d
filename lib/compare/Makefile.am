lib_libtoolkit_a_SOURCES += \
	lib/compare/benchmarks.c \
	lib/compare/blame.h \
	lib/compare/blaming.c \
	lib/compare/both_sides.c \
	lib/compare/builds.c lib/compare/builds.h \
	lib/compare/causes.c \
	lib/compare/clocks.c \
	lib/compare/code_index.c lib/compare/code_index.h \
	lib/compare/comparable.c \
	lib/compare/comparing.c \
	lib/compare/comparison.c lib/compare/comparison.h \
	lib/compare/coverage.c \
	lib/compare/edited_lines.c \
	lib/compare/explaining.c \
	lib/compare/gating.c \
	lib/compare/history.c lib/compare/history.h \
	lib/compare/line_tally.c lib/compare/line_tally.h \
	lib/compare/locator.c lib/compare/locator.h \
	lib/compare/metrics.h \
	lib/compare/own_tree.c lib/compare/own_tree.h \
	lib/compare/own_weights.c \
	lib/compare/renames.c \
	lib/compare/run.c lib/compare/run.h \
	lib/compare/run_code.c \
	lib/compare/run_measure.c \
	lib/compare/run_parts.c \
	lib/compare/run_survey.c \
	lib/compare/statistics.c lib/compare/statistics.h \
	lib/compare/steps.h \
	lib/compare/trace_runs.c \
	lib/compare/verdicts.c \
	lib/compare/work.h \
	lib/compare/work_reading.c
