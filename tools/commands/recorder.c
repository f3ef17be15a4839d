/* SPDX-License-Identifier: MIT */
/* What runs under the name `pebt-record`: record, and selftest. */
#include "commands/commands.h"

int recorder_main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], selftest_command.name) == 0)
		return command_main(&selftest_command, argc - 1, argv + 1);
	return command_main(&record_command, argc, argv);
}
