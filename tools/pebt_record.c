/* SPDX-License-Identifier: MIT */
/* The recorder alone, small enough to link statically and copy to a target. */
#include "commands/commands.h"

int main(int argc, char **argv)
{
	return recorder_main(argc, argv);
}
