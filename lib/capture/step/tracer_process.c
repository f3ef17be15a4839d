/* SPDX-License-Identifier: MIT */
#include "capture/step/tracer_process.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "capture/running.h"
#include "capture/step/tracer.h"
#include "capture/system_files.h"

enum {
	/* Stops come in bursts, and in a virtual machine waking up costs more than a stop does. */
	STAY_AWAKE_NS = 200000,
	TALK_INTERVAL_NS = 10 * NS_PER_MS,
	TRACE_OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
			PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD,
};

struct server {
	struct tracer tracer;
	int socket, signals;
	uint64_t last_stop, last_talk;
};

/* Sends what the socket has room for. With no recorder left, nothing is kept. */
static void send_messages(struct server *server, int flags)
{
	struct buffer *out = &server->tracer.list.messages;
	ssize_t sent =
		out->size ? send(server->socket, out->data, out->size, MSG_NOSIGNAL | flags) : 0;

	if (out->failed)
		error_format(&server->tracer.list.failure, PEBT_ENOMEM, "out of memory");
	buffer_drop_front(out, sent >= 0 ? (size_t)sent : errno == EAGAIN ? 0 : out->size);
}

/* Waits for a stop, or for word from the recorder. An exact trace also waits for a slow one. */
static void talk(struct server *server, uint64_t timeout_ns)
{
	struct tracer *tracer = &server->tracer;
	struct pollfd polls[] = { { server->signals, POLLIN }, { server->socket } };
	struct signalfd_siginfo signal;

	send_messages(server, tracer->list.settings.is_exact && threads_are_backed_up(&tracer->list)
				      ? 0
				      : MSG_DONTWAIT);
	polls[1].events = (short)(POLLIN | (tracer->list.messages.size ? POLLOUT : 0));
	poll_for(polls, tracer->is_detaching ? 1 : 2, timeout_ns);
	if (polls[0].revents && read(server->signals, &signal, sizeof(signal)) < 0)
		return;
	if (!tracer->is_detaching && (polls[1].revents & ~POLLOUT || tracer->list.failure.code))
		tracer_start_detaching(tracer);
}

static void serve(struct server *server)
{
	uint64_t now = clock_now(CLOCK_MONOTONIC);
	int status;
	pid_t tid;

	tracer_poll(&server->tracer, now);
	if (now > server->last_talk + TALK_INTERVAL_NS) {
		talk(server, 0);
		server->last_talk = now;
	}
	tid = waitpid(-1, &status, __WALL | WNOHANG);
	if (tid > 0) {
		tracer_on_wait(&server->tracer, tid, status);
		server->last_stop = clock_now(CLOCK_MONOTONIC);
	} else if (now < server->last_stop + STAY_AWAKE_NS || tracer_may_exit(&server->tracer)) {
		sched_yield();
	} else {
		talk(server, min_u64(max_u64(server->tracer.next_poll, now) - now, NS_PER_SECOND));
		server->last_talk = now;
	}
}

static int refuse(pid_t pid, struct pebt_error *err)
{
	return error_errno(err,
			   "ptrace is not allowed on process %d (see kernel.yama.ptrace_scope, or "
			   "the container's rules; a debugger must let go first)",
			   pid);
}

/* One that a seized thread began is traced already, and will be announced. */
static int seize_running(struct tracer *tracer, struct running_thread running, size_t *seized,
			 struct pebt_error *err)
{
	struct tracee_status status;

	if (running.pid == getpid() || running.pid == getppid() ||
	    threads_find(&tracer->list, running.tid))
		return 0;
	if (tracee_request(PTRACE_SEIZE, running.tid, 0, TRACE_OPTIONS)) {
		++*seized;
		return tracer_adopt(tracer, running.tid, running.pid) ? 0 : error_no_memory(err);
	}
	if (!tracee_status(running.tid, &status) || status.has_ended || status.tracer == getpid())
		return 0;
	errno = EPERM;
	return refuse(running.pid, err);
}

static int attach_to_running(struct tracer *tracer, pid_t pid, struct pebt_error *err)
{
	running_list threads = { 0 };
	int ret = 0;

	for (size_t seized = 1; seized && ret == 0;) {
		threads.count = seized = 0;
		if (!running_list_threads(pid, &threads))
			ret = error_no_memory(err);
		for (size_t i = 0; i < threads.count && ret == 0; i++)
			ret = seize_running(tracer, threads.items[i], &seized, err);
	}
	array_free(&threads);
	return ret;
}

static int attach(struct tracer *tracer, const struct tracer_orders *orders, struct pebt_error *err)
{
	struct traced_thread *thread;
	uint64_t cpu_time;

	if (!tracee_cpu_time(getpid(), &cpu_time))
		return error_set(err, PEBT_EUNSUPPORTED,
				 "stepping needs /proc, which is not mounted");
	if (orders->is_running)
		return attach_to_running(tracer, orders->pid, err);
	if (!tracee_request(PTRACE_SEIZE, orders->pid, 0, TRACE_OPTIONS))
		return refuse(orders->pid, err);
	thread = threads_add(&tracer->list, orders->pid);
	if (!thread)
		return error_no_memory(err);
	thread->state = THREAD_STARTING;
	return 0;
}

static struct tick_rate make_rate(uint64_t period)
{
	struct timespec scheduler_tick = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &scheduler_tick);
	return (struct tick_rate){ period, (uint64_t)scheduler_tick.tv_nsec,
				   clock_now(CLOCK_REALTIME) };
}

/* So that what is aimed at the recorder, by its name or its process group, misses this process. */
static int stand_apart(void)
{
	sigset_t signals;

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	setpgid(0, 0);
	prctl(PR_SET_NAME, "step-tracer");
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	return signalfd(-1, &signals, SFD_NONBLOCK);
}

static void report_outcome(struct server *server)
{
	struct thread_list *list = &server->tracer.list;

	message_put_outcome(&list->messages, &list->failure);
	while (list->messages.size)
		send_messages(server, 0);
}

/* Exiting lets go of the threads that run free, without waking those that wait. */
void tracer_process_run(const struct tracer_orders *orders, int socket)
{
	struct server server = {
		{ .list = { .settings = { orders->depth, !getenv("PEBT_NO_BREAKPOINTS"),
					  orders->is_exact } },
		  .rate = make_rate(orders->period) },
		socket,
		stand_apart(),
	};
	struct thread_list *list = &server.tracer.list;

	if (server.signals < 0)
		error_format_errno(&list->failure, "cannot wait for signals");
	else
		attach(&server.tracer, orders, &list->failure);
	report_outcome(&server);
	while (!tracer_may_exit(&server.tracer))
		serve(&server);
	threads_report_losses(list);
	report_outcome(&server);
	_exit(EXIT_SUCCESS);
}
