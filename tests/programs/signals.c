/* SPDX-License-Identifier: MIT */
/* signals group|parent: sends 20 queued signals to its group or its parent, and prints how many it
 * got. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const int counted = SIGRTMIN + 1, last = SIGRTMIN + 2;
	int got = 0, signal = 0;
	sigset_t both;

	sigemptyset(&both);
	sigaddset(&both, counted);
	sigaddset(&both, last);
	sigprocmask(SIG_BLOCK, &both, NULL);
	for (int i = 0; argc > 1 && i < 20; i++)
		kill(strcmp(argv[1], "group") == 0 ? 0 : getppid(), counted);
	/* The parent passes signals on in the order of their numbers, so this comes after any echo.
	 */
	kill(getppid(), last);
	while (sigwait(&both, &signal) == 0 && signal == counted)
		got++;
	printf("%d\n", got);
	return 0;
}
