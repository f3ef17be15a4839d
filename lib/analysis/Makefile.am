lib_libtoolkit_a_SOURCES += \
	lib/analysis/blocks/blocks.c lib/analysis/blocks/blocks.h \
	lib/analysis/blocks/footprint.c \
	lib/analysis/blocks/listings.c \
	lib/analysis/blocks/path.c lib/analysis/blocks/path.h \
	lib/analysis/branches/branches.c lib/analysis/branches/branches.h \
	lib/analysis/branches/outcomes.c lib/analysis/branches/outcomes.h \
	lib/analysis/branches/penalties.c lib/analysis/branches/penalties.h \
	lib/analysis/calls.c lib/analysis/calls.h \
	lib/analysis/findings/findings.c lib/analysis/findings/findings.h \
	lib/analysis/findings/in_branches.c \
	lib/analysis/findings/in_samples.c \
	lib/analysis/findings/in_time.c \
	lib/analysis/flow/episodes.c lib/analysis/flow/episodes.h \
	lib/analysis/flow/flow_walk.c lib/analysis/flow/flow_walk.h \
	lib/analysis/latency/between.c \
	lib/analysis/latency/latency.c lib/analysis/latency/latency.h \
	lib/analysis/latency/range_clock.c \
	lib/analysis/loops/called_work.c \
	lib/analysis/loops/loop_report.c lib/analysis/loops/loop_report.h \
	lib/analysis/paths/correlations.c \
	lib/analysis/paths/paths.c lib/analysis/paths/paths.h \
	lib/analysis/ranking.c lib/analysis/ranking.h \
	lib/analysis/samples/data_groups.c lib/analysis/samples/data_groups.h \
	lib/analysis/samples/data_names.c lib/analysis/samples/data_names.h \
	lib/analysis/samples/event_survey.c lib/analysis/samples/event_survey.h \
	lib/analysis/samples/hot.c lib/analysis/samples/hot.h \
	lib/analysis/samples/memory.c lib/analysis/samples/memory.h \
	lib/analysis/samples/memory_tally.c lib/analysis/samples/memory_tally.h \
	lib/analysis/samples/sharing.c lib/analysis/samples/sharing.h \
	lib/analysis/samples/threads.c lib/analysis/samples/threads.h \
	lib/analysis/samples/tracks.c lib/analysis/samples/tracks.h \
	lib/analysis/time/activity.c lib/analysis/time/activity.h \
	lib/analysis/time/bursts.c lib/analysis/time/bursts.h \
	lib/analysis/time/habits.c lib/analysis/time/habits.h \
	lib/analysis/time/odd_intervals.c lib/analysis/time/odd_intervals.h \
	lib/analysis/time/slices.c lib/analysis/time/slices.h \
	lib/analysis/time/weights.c lib/analysis/time/weights.h
