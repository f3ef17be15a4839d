/* SPDX-License-Identifier: MIT */
/*
 * allows timer|kernel|ptrace|attach: succeeds if this machine lets this user do that. It asks the
 * kernel and not pebt, so that a fault of pebt's is never taken for something the machine lacks.
 */
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool can_sample(bool with_kernel)
{
	struct perf_event_attr clock = { .size = sizeof(clock),
					 .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .exclude_kernel = !with_kernel };

	if (syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0) >= 0)
		return true;
	perror("perf_event_open");
	return false;
}

/* The tracer is a child, since Yama treats all but ancestors alike. */
static bool can_be_traced(bool asks_for_it)
{
	int status = 1;

	if (asks_for_it)
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	if (fork() == 0) {
		if (ptrace(PTRACE_SEIZE, getppid(), NULL, NULL) == 0)
			_exit(0);
		perror("ptrace");
		_exit(1);
	}
	wait(&status);
	return status == 0;
}

int main(int argc, char **argv)
{
	const char *what = argv[argc - 1];

	if (strcmp(what, "timer") == 0 || strcmp(what, "kernel") == 0)
		return !can_sample(strcmp(what, "kernel") == 0);
	return !can_be_traced(strcmp(what, "ptrace") == 0);
}
