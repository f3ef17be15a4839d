/* SPDX-License-Identifier: MIT */
#include "capture/system/child.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "capture/system/running.h"
#include "capture/system/system_files.h"

#define DEFAULT_SEARCH_PATH "/bin:/usr/bin"

/*
 * With the real-time ones, these are all that a program might send, and that would kill the
 * recorder.
 */
static const int held_signals[] = {
	SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,   SIGPIPE, SIGALRM,
	SIGTERM, SIGCHLD, SIGXFSZ, SIGPROF, SIGVTALRM, SIGIO,   SIGPWR
};

static bool is_runnable(const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
		errno = EISDIR;
		return false;
	}
	return access(path, X_OK) == 0;
}

int command_find(const char *name, char *path, struct pebt_error *err)
{
	const char *search = getenv("PATH");

	snprintf(path, PATH_MAX, "%s", name);
	if (strchr(name, '/'))
		return is_runnable(name) ? 0 : error_errno(err, "%s: cannot run", name);
	for (search = search ? search : DEFAULT_SEARCH_PATH;; search++) {
		int length = (int)strcspn(search, ":");

		snprintf(path, PATH_MAX, "%.*s%s%s", length, search, length ? "/" : "", name);
		if (is_runnable(path))
			return 0;
		search += length;
		if (!*search)
			return error_set(err, PEBT_EIO, "%s: command not found", name);
	}
}

static void hold_signals(struct child *child)
{
	const struct sigaction default_action = { .sa_handler = SIG_DFL };
	struct sigaction hangup;
	sigset_t held;

	sigemptyset(&held);
	for (size_t i = 0; i < COUNT_OF(held_signals); i++)
		sigaddset(&held, held_signals[i]);
	for (int signal = SIGRTMIN; signal <= SIGRTMAX; signal++)
		sigaddset(&held, signal);
	/* nohup has SIGHUP ignored. Blocking it would queue it all the same. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
		sigdelset(&held, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &held, &child->old_mask);
	sigaction(SIGCHLD, &default_action, &child->old_sigchld);
	child->signals = signalfd(-1, &held, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void restore_signals(const struct child *child)
{
	sigaction(SIGCHLD, &child->old_sigchld, NULL);
	pthread_sigmask(SIG_SETMASK, &child->old_mask, NULL);
}

static _Noreturn void run_child(const struct child *child, int socket, char *const *argv,
				struct child_options options)
{
	const unsigned long query = 0xffffffff;
	bool has_fixed_addresses =
		options.fixes_addresses &&
		personality((unsigned)personality(query) | ADDR_NO_RANDOMIZE) >= 0;
	char go;

	close(child->socket);
	/*
	 * Yama lets only ancestors trace a process, and the step source's supervisor is a sibling.
	 */
	prctl(PR_SET_PTRACER, getppid());
	if (send(socket, &has_fixed_addresses, 1, MSG_NOSIGNAL) == 1 && read(socket, &go, 1) == 1) {
		prctl(PR_SET_PTRACER, 0);
		restore_signals(child);
		if (options.output_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(argv[0], argv);
		send(socket, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

int child_fork(struct child *child, char *const *argv, struct child_options options,
	       struct pebt_error *err)
{
	int ends[2], ret = 0;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "%s: cannot start", argv[0]);
	*child = (struct child){ .name = argv[0], .socket = ends[0] };
	hold_signals(child);
	child->pid = child->signals < 0 || !group_sentinel_start(&child->sentinel) ? -1 : fork();
	if (child->pid == 0)
		run_child(child, ends[1], argv, options);
	if (child->pid < 0) {
		ret = error_errno(err, "%s: cannot start", argv[0]);
		child->ended = true;
		child_close(child, NULL);
	}
	close(ends[1]);
	if (ret == 0)
		recv(child->socket, &child->has_fixed_addresses, 1, 0);
	return ret;
}

int child_watch(struct child *child, struct pid_list pids, struct pebt_error *err)
{
	*child = (struct child){ .is_stranger = true, .socket = -1 };
	if (!array_append_all(&child->watched, &pids))
		return error_no_memory(err);
	hold_signals(child);
	if (child->signals >= 0)
		return 0;
	restore_signals(child);
	array_free(&child->watched);
	return error_errno(err, "cannot wait for signals");
}

void child_release(struct child *child)
{
	send(child->socket, "", 1, MSG_NOSIGNAL);
}

void child_signal(const struct child *child, int signal)
{
	if (!child->is_stranger && !child->ended)
		kill(child->pid, signal);
}

static bool asks_to_stop(const struct child *child, int signal)
{
	return child->is_stranger || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM ||
	       signal == SIGHUP;
}

static void pass_signals_on(struct child *child)
{
	struct signalfd_siginfo info;

	while (read(child->signals, &info, sizeof(info)) == sizeof(info)) {
		int signal = (int)info.ssi_signo;

		/*
		 * These concern only the recorder. Being blocked, the last two make write() fail.
		 */
		if (signal == SIGCHLD || signal == SIGPIPE || signal == SIGXFSZ)
			continue;
		if (signal == child->own_signal) {
			child->has_own_signal = true;
			continue;
		}
		if (!child->stop_signal && asks_to_stop(child, signal))
			child->stop_signal = signal;
		child->was_interrupted |= signal == SIGINT;
		if (!group_sentinel_got(&child->sentinel, signal) ||
		    getpgid(child->pid) != getpgrp())
			child_signal(child, signal);
	}
}

void child_poll(struct child *child, int fd, uint64_t timeout_ns)
{
	struct pollfd polls[] = { { .fd = child->signals, .events = POLLIN },
				  { .fd = fd, .events = POLLIN } };

	if (poll_for(polls, COUNT_OF(polls), timeout_ns) > 0 && polls[0].revents)
		pass_signals_on(child);
	if (child->watched.count) {
		array_filter(pid, &child->watched, process_is_running(*pid));
		child->ended |= !child->watched.count;
	} else if (!child->is_stranger && !child->ended) {
		child->ended = waitpid(child->pid, &child->status, WNOHANG) != 0;
	}
}

int child_close(struct child *child, struct pebt_error *err)
{
	int failure = 0;

	child->ended |= child->is_stranger;
	shutdown(child->socket, SHUT_WR);
	for (uint64_t timeout = 0; !child->ended; timeout = NS_PER_SECOND)
		child_poll(child, -1, timeout);
	recv(child->socket, &failure, sizeof(failure), MSG_DONTWAIT);
	close(child->socket);
	if (child->signals >= 0) {
		pass_signals_on(child);
		close(child->signals);
	}
	group_sentinel_stop(&child->sentinel);
	array_free(&child->watched);
	restore_signals(child);
	errno = failure;
	return failure ? error_errno(err, "%s: cannot run", child->name) : 0;
}
