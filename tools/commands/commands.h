/* SPDX-License-Identifier: MIT */
/* The commands, each in a file of its own. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "cli/console.h"
#include "cli/options.h"

extern const struct command record_command, bench_command, list_command, selftest_command,
	import_command, info_command, dump_command, branches_command, blocks_command, mix_command,
	hot_command, calls_command, loops_command, paths_command, latency_command, mem_command,
	summary_command, timeline_command, embed_command, merge_command, filter_command,
	redact_command, recover_command, verify_command, export_command, diff_command,
	history_command, report_command;

/* All of the `pebt` program. Called as pebt-COMMAND, it runs that command. */
int commands_main(int argc, char **argv);
int recorder_main(int argc, char **argv);

#endif
