lib_libtoolkit_a_SOURCES += \
	lib/render/page/data/branches.c \
	lib/render/page/data/code.c \
	lib/render/page/data/compared.c lib/render/page/data/compared.h \
	lib/render/page/data/contents.h \
	lib/render/page/data/disassembly.c lib/render/page/data/disassembly.h \
	lib/render/page/data/findings.c \
	lib/render/page/data/flow.c lib/render/page/data/flow.h \
	lib/render/page/data/loops.c \
	lib/render/page/data/memory.c lib/render/page/data/memory.h \
	lib/render/page/data/overview.c \
	lib/render/page/data/parts.c lib/render/page/data/parts.h \
	lib/render/page/data/places.c lib/render/page/data/places.h \
	lib/render/page/data/profile.c \
	lib/render/page/data/samples.c \
	lib/render/page/data/sources.c \
	lib/render/page/data/times.c \
	lib/render/page/page.c lib/render/page/page.h \
	lib/render/text/fields.c lib/render/text/fields.h \
	lib/render/text/prose.c lib/render/text/prose.h \
	lib/render/views/annotation.c \
	lib/render/views/answers.h \
	lib/render/views/block_table.c \
	lib/render/views/branches_table.c \
	lib/render/views/calls_table.c \
	lib/render/views/correlation_table.c \
	lib/render/views/diff_blames.c lib/render/views/diff_blames.h \
	lib/render/views/diff_json.c lib/render/views/diff_json.h \
	lib/render/views/diff_lists.c lib/render/views/diff_lists.h \
	lib/render/views/diff_text.c lib/render/views/diff_text.h \
	lib/render/views/diff_words.c lib/render/views/diff_words.h \
	lib/render/views/distributions.c \
	lib/render/views/dot_graph.c \
	lib/render/views/dump.c \
	lib/render/views/dump_names.c lib/render/views/dump_names.h \
	lib/render/views/footprint_table.c \
	lib/render/views/history_table.c lib/render/views/history_table.h \
	lib/render/views/hot_table.c \
	lib/render/views/info_json.c lib/render/views/info_json.h \
	lib/render/views/info_text.c lib/render/views/info_text.h \
	lib/render/views/info_words.c lib/render/views/info_words.h \
	lib/render/views/latency_table.c \
	lib/render/views/loop_table.c \
	lib/render/views/memory_table.c \
	lib/render/views/path_table.c \
	lib/render/views/ranked_table.c \
	lib/render/views/sharing_table.c \
	lib/render/views/stack_notes.c \
	lib/render/views/summary_view.c \
	lib/render/views/thread_table.c \
	lib/render/views/timeline_view.c \
	lib/render/views/view.h
