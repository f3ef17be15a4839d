/* SPDX-License-Identifier: MIT */
/* A software branch stack, made with ptrace, for machines that have no PMU. */
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/numbers.h"
#include "capture/source.h"
#include "capture/step/tracer.h"
#include "capture/system_files.h"

enum {
	DEFAULT_FREQUENCY = 100,
	SHORTEST_PERIOD_NS = 100000,
	/* Stops come in bursts, and in a virtual machine waking up costs more than a stop does. */
	STAY_AWAKE_NS = 200000,
	/*
	 * A thread in an uninterruptible wait cannot be let go. The kernel does that when we exit.
	 */
	DETACH_PATIENCE_NS = 2 * NS_PER_SECOND,
	TRACE_OPTIONS = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
			PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD,
};

struct step_source {
	struct source source;
	struct child *child;
	struct tracer tracer;
	uint64_t last_stop;
};

/* Handles one stop or exit, or waits for one until `deadline`. */
static void serve(struct step_source *step, uint64_t now, uint64_t deadline)
{
	struct pollfd signals;
	int status;
	pid_t tid = waitpid(-1, &status, __WALL | WNOHANG);

	if (tid <= 0) {
		if (now < step->last_stop + STAY_AWAKE_NS)
			sched_yield();
		else
			child_poll(step->child, &signals, 1, deadline - min_u64(now, deadline));
		return;
	}
	if (tid == step->child->pid && !WIFSTOPPED(status)) {
		step->child->ended = true;
		step->child->status = status;
	}
	tracer_on_wait(&step->tracer, tid, status);
	step->last_stop = clock_now(CLOCK_MONOTONIC);
}

static int outcome(const struct step_source *step, struct pebt_error *err)
{
	return step->tracer.list.failure.code ? error_copy(err, &step->tracer.list.failure) : 0;
}

static int run(struct source *source, uint64_t duration_ns, struct pebt_error *err)
{
	struct step_source *step = (struct step_source *)source;
	uint64_t now = clock_now(CLOCK_MONOTONIC), end = now + duration_ns;
	struct pollfd signals;

	for (; now < end && !step->child->ended && !step->tracer.list.failure.code;
	     now = clock_now(CLOCK_MONOTONIC)) {
		tracer_poll(&step->tracer, now);
		serve(step, now, min_u64(end, step->tracer.next_poll));
	}
	/* Busy threads could otherwise keep signals waiting for ever. */
	child_poll(step->child, &signals, 1, 0);
	return outcome(step, err);
}

static int finish(struct source *source, struct pebt_error *err)
{
	struct step_source *step = (struct step_source *)source;
	uint64_t now = clock_now(CLOCK_MONOTONIC), end = now + DETACH_PATIENCE_NS;

	if (step->tracer.is_detaching)
		return 0;
	tracer_start_detaching(&step->tracer);
	for (; now < end && step->tracer.list.threads.count; now = clock_now(CLOCK_MONOTONIC))
		serve(step, now, end);
	return outcome(step, err);
}

static void close_source(struct source *source)
{
	struct step_source *step = (struct step_source *)source;

	/* The trace is not to be touched any more. */
	error_format(&step->tracer.list.failure, PEBT_EINVAL, "the source is closed");
	finish(source, NULL);
	threads_free(&step->tracer.list);
	free(step);
}

static int check_request(const struct sampling *sampling, uint64_t period, struct pebt_error *err)
{
	if (!x86_is_available())
		return error_set(err, PEBT_EUNSUPPORTED,
				 "this pebt was built without Zydis, which stepping needs");
	if (!target_is_command(sampling->target))
		return error_set(err, PEBT_EUNSUPPORTED,
				 "only a command that pebt starts can be stepped");
	if (sampling->memory || sampling->registers)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "stepping gives no memory accesses or registers");
	if (sampling->event_count > 1 ||
	    (sampling->event_count && !event_spec_is_clock(sampling->events)))
		return error_set(err, PEBT_EUNSUPPORTED,
				 "stepping samples by one event only, task-clock");
	if (period < SHORTEST_PERIOD_NS)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "stepping takes at most one sample in %d ns of CPU time, not one "
				 "in %" PRIu64,
				 SHORTEST_PERIOD_NS, period);
	return 0;
}

static bool describe(struct description *description, uint64_t period)
{
	struct pebt_event *event = description_add_event(description);

	description->recording.source = "step";
	if (!event)
		return false;
	event->name = "task-clock";
	event->type = EVENT_TYPE_SOFTWARE;
	event->config = EVENT_TASK_CLOCK;
	event->period = period;
	event->privilege = PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL;
	event->branch_source = PEBT_BRANCHES_STEPPED;
	event->branch_filter = BRANCH_FILTER_USER | BRANCH_FILTER_ANY | BRANCH_FILTER_TYPE_SAVE;
	return true;
}

static struct tick_rate make_rate(uint64_t period)
{
	struct timespec scheduler_tick = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &scheduler_tick);
	return (struct tick_rate){ period, (uint64_t)scheduler_tick.tv_nsec,
				   clock_now(CLOCK_REALTIME) };
}

static int attach(struct step_source *step, struct pebt_error *err)
{
	struct traced_thread *thread;
	uint64_t cpu_time;

	if (!tracee_cpu_time(step->child->pid, &cpu_time))
		return error_set(err, PEBT_EUNSUPPORTED,
				 "stepping needs /proc, which is not mounted");
	if (!tracee_request(PTRACE_SEIZE, step->child->pid, 0, TRACE_OPTIONS))
		return error_errno(err, "ptrace is not allowed here (see kernel.yama.ptrace_scope, "
					"or the container's rules)");
	thread = threads_add(&step->tracer.list, step->child->pid);
	if (!thread)
		return error_no_memory(err);
	thread->state = THREAD_STARTING;
	return 0;
}

int step_source_open(const struct sampling *sampling, struct child *child, struct ingest *ingest,
		     struct source **source, struct pebt_error *err)
{
	uint64_t frequency = sampling->frequency ? sampling->frequency : DEFAULT_FREQUENCY;
	uint64_t period = sampling->period ? sampling->period : NS_PER_SECOND / frequency;
	struct step_source *step;
	int ret = check_request(sampling, period, err);

	if (ret < 0)
		return ret;
	step = calloc(1, sizeof(*step));
	if (!step)
		return error_no_memory(err);
	step->source = (struct source){ run, finish, close_source };
	step->child = child;
	step->tracer = (struct tracer){ .list = { .ingest = ingest,
						  .draft = malloc(sizeof(struct sample_draft)) },
					.rate = make_rate(period),
					.has_breakpoints = !getenv("PEBT_NO_BREAKPOINTS") };
	ret = step->tracer.list.draft && describe(&ingest->description, period)
		      ? attach(step, err)
		      : error_no_memory(err);
	if (ret < 0)
		close_source(&step->source);
	else
		*source = &step->source;
	return ret;
}
