/* SPDX-License-Identifier: MIT */
/*
 * `pebt-record`: record and selftest alone, small enough to link statically and copy to a target.
 */
#include "commands/commands.h"

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], selftest_command.name) == 0)
		return command_main(&selftest_command, argc - 1, argv + 1);
	return command_main(&record_command, argc, argv);
}
