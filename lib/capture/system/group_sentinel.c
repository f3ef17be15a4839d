/* SPDX-License-Identifier: MIT */
/*
 * A signal does not say whether it was sent to one process or to a whole process group. The
 * sentinel is an idle process in the caller's group, which gets only the second kind.
 */
#include "capture/system/child.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/system/own_process.h"

static _Noreturn void keep_watch(int socket)
{
	const struct timespec no_wait = { 0 };
	int signal;

	/*
	 * Under the recorder's name, `pkill pebt` would hit both, and look like a signal to the
	 * group.
	 */
	own_process_rename("sentinel");
	own_process_close_files_but(socket);
	send(socket, "", 1, MSG_NOSIGNAL);
	while (recv(socket, &signal, sizeof(signal), 0) == sizeof(signal)) {
		sigset_t wanted;
		bool got;

		/*
		 * This changes nothing, but it waits for a kill() that is still going round the
		 * group.
		 */
		setpgid(0, getpgrp());
		sigemptyset(&wanted);
		sigaddset(&wanted, signal);
		got = sigtimedwait(&wanted, NULL, &no_wait) == signal;
		send(socket, &got, sizeof(got), MSG_NOSIGNAL);
	}
	_exit(0);
}

bool group_sentinel_start(struct group_sentinel *sentinel)
{
	int ends[2];
	char ready;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return false;
	pid = fork();
	if (pid == 0)
		keep_watch(ends[1]);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return false;
	}
	*sentinel = (struct group_sentinel){ .pid = pid, .socket = ends[0] };
	recv(sentinel->socket, &ready, 1, 0);
	return true;
}

bool group_sentinel_got(const struct group_sentinel *sentinel, int signal)
{
	bool got = false;

	/* It may have been stopped with the group, and only the caller continued. */
	if (sentinel->pid && kill(sentinel->pid, SIGCONT) == 0 &&
	    send(sentinel->socket, &signal, sizeof(signal), MSG_NOSIGNAL) > 0)
		recv(sentinel->socket, &got, sizeof(got), 0);
	return got;
}

void group_sentinel_stop(struct group_sentinel *sentinel)
{
	if (!sentinel->pid)
		return;
	close(sentinel->socket);
	kill(sentinel->pid, SIGKILL);
	waitpid(sentinel->pid, NULL, 0);
	*sentinel = (struct group_sentinel){ 0 };
}
