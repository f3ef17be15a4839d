/* SPDX-License-Identifier: MIT */
/* `pebt-record`: the record command alone, small enough to link statically and copy to a target. */
#include "commands/commands.h"

int main(int argc, char **argv)
{
	return command_main(&record_command, argc, argv);
}
