/* SPDX-License-Identifier: MIT */
/*
 * stacks_at_rest COMMAND...: waits until the command has printed something and all its threads
 * sleep. Copies its mappings to ./maps, and prints a line for each thread: its id, its stack in
 * hex, and its registers in perf's order. The command's input stays open and empty.
 */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static void require(int condition, const char *what)
{
	if (condition)
		return;
	perror(what);
	exit(EXIT_FAILURE);
}

static int sleeps(const char *stat_path)
{
	FILE *file = fopen(stat_path, "r");
	char line[512] = "";

	if (!file)
		return 0;
	fgets(line, sizeof(line), file);
	fclose(file);
	return strstr(line, ") S ") != NULL;
}

static void await_rest(pid_t pid, glob_t *threads)
{
	char pattern[64];

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/stat", pid);
	for (;; usleep(2000)) {
		size_t resting = 0;

		require(glob(pattern, 0, NULL, threads) == 0, "glob");
		while (resting < threads->gl_pathc && sleeps(threads->gl_pathv[resting]))
			resting++;
		if (resting == threads->gl_pathc)
			return;
		globfree(threads);
	}
}

static void print_thread(pid_t tid)
{
	static unsigned char stack[32768];
	struct user_regs_struct is;
	ssize_t size;

	if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) < 0 ||
	    ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) < 0 || waitpid(tid, NULL, __WALL) < 0 ||
	    ptrace(PTRACE_GETREGS, tid, NULL, &is) < 0 || (long)is.orig_rax < 0)
		return;
	size = process_vm_readv(
		tid, &(struct iovec){ .iov_base = stack, .iov_len = sizeof(stack) }, 1,
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		&(struct iovec){ .iov_base = (void *)is.rsp, .iov_len = sizeof(stack) }, 1, 0);
	printf("%d ", tid);
	for (ssize_t i = 0; i < size; i++)
		printf("%02x", stack[i]);
	printf(" %llu %llu %llu %llu %llu %llu %llu %llu %llu", is.rax, is.rbx, is.rcx, is.rdx,
	       is.rsi, is.rdi, is.rbp, is.rsp, is.rip);
	printf(" %llu %llu %llu %llu %llu %llu %llu %llu\n", is.r8, is.r9, is.r10, is.r11, is.r12,
	       is.r13, is.r14, is.r15);
}

static void copy_maps(pid_t pid)
{
	char path[64];
	FILE *from, *to = fopen("maps", "w");

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	from = fopen(path, "r");
	require(from && to, "maps");
	for (int byte; (byte = getc(from)) != EOF;)
		putc(byte, to);
	fclose(from);
	fclose(to);
}

int main(int argc, char **argv)
{
	int input[2], output[2];
	glob_t threads;
	pid_t pid;
	char byte;

	require(argc > 1 && pipe(input) == 0 && pipe(output) == 0, "pipe");
	pid = fork();
	require(pid >= 0, "fork");
	if (!pid) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		execvp(argv[1], argv + 1);
		require(0, argv[1]);
	}
	close(output[1]);
	require(read(output[0], &byte, 1) == 1, "no output");
	await_rest(pid, &threads);
	for (size_t i = 0; i < threads.gl_pathc; i++)
		print_thread((pid_t)strtol(strstr(threads.gl_pathv[i], "task/") + strlen("task/"),
					   NULL, 10));
	copy_maps(pid);
	globfree(&threads);
	return kill(pid, SIGKILL) < 0;
}
