lib_libtrace_la_SOURCES += \
	lib/program/api.c \
	lib/program/blocks/block_counts.c lib/program/blocks/block_counts.h \
	lib/program/blocks/block_notes.c \
	lib/program/blocks/branch_roles.c lib/program/blocks/branch_roles.h \
	lib/program/blocks/decoded_blocks.c lib/program/blocks/decoded_blocks.h \
	lib/program/blocks/flow_graph.c lib/program/blocks/flow_graph.h \
	lib/program/calls/call_graph.c lib/program/calls/call_graph.h \
	lib/program/calls/from_branches.c \
	lib/program/calls/from_stacks.c \
	lib/program/functions.c lib/program/functions.h \
	lib/program/graphs/components.c lib/program/graphs/components.h \
	lib/program/loops/control_flow.c lib/program/loops/control_flow.h \
	lib/program/loops/loops.c lib/program/loops/loops.h \
	lib/program/loops/nesting.c \
	lib/program/program.c lib/program/program.h \
	lib/program/stacks/call_tree.c lib/program/stacks/call_tree.h \
	lib/program/stacks/readings.c lib/program/stacks/readings.h \
	lib/program/stacks/sampled_ips.c lib/program/stacks/sampled_ips.h \
	lib/program/stacks/sampled_stacks.c lib/program/stacks/sampled_stacks.h \
	lib/program/stacks/thread_stacks.c lib/program/stacks/thread_stacks.h
