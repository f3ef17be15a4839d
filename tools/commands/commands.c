/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "format/container/framing.h"
#include "model/mappings.h"

#define COMMANDS(...) ((const struct command *const[]){ __VA_ARGS__, NULL })

/* By what a user wants to do. */
static const struct command_group {
	const char *heading;
	const struct command *const *commands;
} groups[] = {
	{ .heading = "Get a trace",
#ifdef HAVE_CAPTURE
	  .commands =
		  COMMANDS(&record_command, &import_command, &list_command, &selftest_command) },
#else
	  .commands = COMMANDS(&import_command) },
#endif
	{ .heading = "See where the time goes",
	  .commands = COMMANDS(&summary_command, &hot_command, &calls_command, &timeline_command,
			       &report_command) },
	{ .heading = "See why that code is slow",
	  .commands = COMMANDS(&loops_command, &branches_command, &blocks_command, &paths_command,
			       &latency_command, &mem_command, &mix_command) },
	{ .heading = "Catch regressions",
#ifdef HAVE_CAPTURE
	  .commands = COMMANDS(&bench_command, &diff_command, &history_command) },
#else
	  .commands = COMMANDS(&diff_command, &history_command) },
#endif
	{ .heading = "Share a trace or hand it to another tool",
	  .commands = COMMANDS(&export_command, &redact_command, &embed_command, &filter_command,
			       &merge_command) },
	{ .heading = "Check or repair a trace",
	  .commands = COMMANDS(&info_command, &verify_command, &recover_command, &dump_command) },
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		for (const struct command *const *command = groups[i].commands; *command; command++)
			if (strcmp((*command)->name, name) == 0)
				return *command;
	return NULL;
}

static int print_help(void)
{
	struct buffer *out = &results_begin_screen(true).sink->bytes;

	put_plain(out, "Usage: pebt COMMAND [OPTIONS] [TRACE...]\n\n"
		       "Records and analyses precise samples and branch stacks.\n");
	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		put_format(out, "\n%s:\n", groups[i].heading);
		for (const struct command *const *command = groups[i].commands; *command; command++)
			put_format(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
	}
	put_plain(out,
		  "\n`pebt COMMAND --help` lists a command's options, and `pebt --version` "
		  "gives the version.\n\n"
		  "Exit status:\n"
		  "  0  success; `record` and `bench` give their command's status, or 125 if they "
		  "fail\n"
		  "  1  failure, or nothing to show\n"
		  "  2  wrong usage\n"
		  "  3  an input was cut short or damaged; the result covers the rest\n"
		  "  4  `diff` found a regression\n"
		  "  5  `diff` could not rule one out\n"
		  "\nExample:\n  pebt record -- ./program && pebt summary\n");
	return results_finish(STATUS_SUCCESS);
}

static int print_version(void)
{
	put_format(&results()->bytes, "pebt %s (trace format %d.%d)\n", PACKAGE_VERSION,
		   FORMAT_MAJOR, FORMAT_MINOR);
	return results_finish(STATUS_SUCCESS);
}

int commands_main(int argc, char **argv)
{
	static char help_option[] = "--help";
	const char *program = argc ? path_file_name(argv[0]) : "";
	const struct command *command = NULL;

	if (strncmp(program, "pebt-", strlen("pebt-")) == 0)
		command = find_command(program + strlen("pebt-"));
#ifdef HAVE_CAPTURE
	if (command == &record_command)
		return recorder_main(argc, argv);
#endif
	if (command)
		return command_main(command, argc, argv);
	if (argc < 2)
		return usage_error("", "no command was given");
	if (strcmp(argv[1], "help") == 0 && argc == 3 && (command = find_command(argv[2]))) {
		argv[2] = help_option;
		return command_main(command, 2, argv + 1);
	}
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
	    strcmp(argv[1], "help") == 0)
		return print_help();
	if (strcmp(argv[1], "--version") == 0)
		return print_version();
	command = find_command(argv[1]);
	if (!command)
		return usage_error("", "there is no command '%s'", argv[1]);
	return command_main(command, argc - 1, argv + 1);
}
