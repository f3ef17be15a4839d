/* SPDX-License-Identifier: MIT */
/* A software branch stack, made with ptrace, for machines that have no PMU. */
#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "capture/source.h"
#include "capture/step/follower.h"
#include "capture/step/messages.h"
#include "capture/step/tracer_process.h"
#include "capture/system_files.h"

enum {
	DEFAULT_FREQUENCY = 60,
	DEFAULT_DEPTH = 32,
	SHORTEST_PERIOD_NS = 100000,
	READ_SIZE = 1 << 20,
	/* A thread in an uninterruptible wait cannot be let go. The tracer stays until it can. */
	DETACH_PATIENCE_NS = 2 * NS_PER_SECOND,
};

struct step_source {
	struct source source;
	struct inbox inbox;
	pid_t tracer;
	bool is_hung_up;
};

static int start(struct source *source, struct pebt_error *err)
{
	(void)source, (void)err;
	return 0;
}

static int take(struct source *source, struct pebt_error *err)
{
	struct step_source *step = (struct step_source *)source;
	struct buffer *bytes = &step->inbox.bytes;
	uint8_t *room = buffer_extend(bytes, READ_SIZE);
	ssize_t got = room ? recv(source->fd, room, READ_SIZE, MSG_DONTWAIT) : -1;
	int ret;

	if (!room)
		return error_no_memory(err);
	bytes->size -= READ_SIZE - (got > 0 ? (size_t)got : 0);
	step->is_hung_up = got == 0 || (got < 0 && errno != EAGAIN);
	ret = inbox_ingest(&step->inbox, err);
	if (ret == 0 && step->is_hung_up && step->inbox.outcomes < 2)
		return error_set(err, PEBT_EIO, "the process that does the stepping was killed");
	return ret;
}

/* Waits for the tracer's first or second outcome, but not for a tracer that has gone quiet. */
static int await_outcome(struct step_source *step, unsigned count, uint64_t patience_ns,
			 struct pebt_error *err)
{
	struct pollfd readable = { step->source.fd, POLLIN };
	int ret = 0;

	while (ret == 0 && step->inbox.outcomes < count && poll_for(&readable, 1, patience_ns) != 0)
		ret = take(&step->source, err);
	return ret;
}

static int finish(struct source *source, struct pebt_error *err)
{
	shutdown(source->fd, SHUT_WR);
	return await_outcome((struct step_source *)source, 2, DETACH_PATIENCE_NS, err);
}

static void close_source(struct source *source)
{
	struct step_source *step = (struct step_source *)source;
	struct pollfd readable = { source->fd, POLLIN };
	char unwanted[1 << 12];

	shutdown(source->fd, SHUT_WR);
	while (!step->is_hung_up && poll_for(&readable, 1, DETACH_PATIENCE_NS) != 0)
		step->is_hung_up = read(source->fd, unwanted, sizeof(unwanted)) <= 0;
	close(source->fd);
	if (step->tracer > 0)
		waitpid(step->tracer, NULL, step->is_hung_up ? 0 : WNOHANG);
	buffer_free(&step->inbox.bytes);
	free(step->inbox.draft);
	free(step);
}

static const char *what_it_cannot_do(const struct sampling *sampling)
{
	const struct event_spec *event = sampling->event_count ? sampling->events : NULL;
	uint64_t filter = sampling->branch_filter | (event ? event->branch_filter : 0);

	if (!x86_is_available())
		return "this pebt was built without Zydis, which stepping needs";
	if (sampling->target.is_everything)
		return "whole CPUs cannot be stepped";
	if (sampling->mode == MODE_COUNT || sampling->mode == MODE_BTS)
		return "stepping has no counters and no BTS, but --exact gives every branch";
	if (sampling->memory || sampling->registers || sampling->call_chains)
		return "stepping gives no memory accesses, registers or call chains";
	if (filter & ~(uint64_t)(BRANCH_FILTER_ANY | BRANCH_FILTER_USER | BRANCH_FILTER_TYPE_SAVE))
		return "stepping has no branch filters";
	if (event && (sampling->event_count > 1 || !event_spec_is_clock(event) ||
		      event->precision || event->privilege == PEBT_COUNTS_KERNEL))
		return "stepping samples only by a thread's CPU time";
	return NULL;
}

static uint64_t period_of(const struct sampling *sampling)
{
	const struct event_spec *event = sampling->event_count ? sampling->events : NULL;
	bool has_own_rate = event && (event->period || event->frequency);
	uint64_t period = has_own_rate ? event->period : sampling->period;
	uint64_t frequency = has_own_rate ? event->frequency : sampling->frequency;

	return period ? period : NS_PER_SECOND / (frequency ? frequency : DEFAULT_FREQUENCY);
}

static int make_orders(const struct sampling *sampling, const struct child *child,
		       struct tracer_orders *orders, struct pebt_error *err)
{
	*orders = (struct tracer_orders){ sampling->target.pid ? sampling->target.pid : child->pid,
					  sampling->target.pid, sampling->mode == MODE_EXACT,
					  period_of(sampling),
					  sampling->depth ? sampling->depth : DEFAULT_DEPTH };
	if (orders->is_exact)
		orders->depth = MAX_STEP_DEPTH;
	else if (!sampling->branch_filter ||
		 (sampling->event_count && sampling->events->has_no_branches))
		orders->depth = 0;
	if (what_it_cannot_do(sampling))
		return error_set(err, PEBT_EUNSUPPORTED, "%s", what_it_cannot_do(sampling));
	if (orders->period < SHORTEST_PERIOD_NS)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "stepping takes at most one sample in %d ns of CPU time, not one "
				 "in %" PRIu64,
				 SHORTEST_PERIOD_NS, orders->period);
	return 0;
}

static bool describe(struct description *description, const struct sampling *sampling,
		     const struct tracer_orders *orders)
{
	struct pebt_event *event = description_add_event(description);

	description->recording.source = "step";
	if (!event)
		return false;
	event->name = orders->is_exact ? "taken-branches" : "task-clock";
	if (sampling->event_count && *sampling->events->label)
		event->name = arena_string(&description->arena, sampling->events->label);
	event->type = EVENT_TYPE_SOFTWARE;
	event->config = orders->is_exact ? EVENT_DUMMY : EVENT_TASK_CLOCK;
	event->period = orders->is_exact ? 1 : orders->period;
	event->privilege = PEBT_COUNTS_USER | (orders->is_exact ? 0U : PEBT_COUNTS_KERNEL);
	if (orders->depth) {
		event->branch_source =
			orders->is_exact ? PEBT_BRANCHES_TRACE : PEBT_BRANCHES_STEPPED;
		event->branch_filter =
			BRANCH_FILTER_USER | BRANCH_FILTER_ANY | BRANCH_FILTER_TYPE_SAVE;
	}
	return true;
}

static int start_tracer(struct step_source *step, const struct tracer_orders *orders,
			const struct child *child, struct pebt_error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start a process to do the stepping");
	step->source.fd = ends[0];
	step->tracer = fork();
	if (step->tracer == 0) {
		close(ends[0]);
		close(child->socket);
		close(child->signals);
		tracer_process_run(orders, ends[1]);
	}
	close(ends[1]);
	if (step->tracer < 0)
		return error_errno(err, "cannot start a process to do the stepping");
	return await_outcome(step, 1, 3600 * NS_PER_SECOND, err);
}

int step_source_open(const struct sampling *sampling, struct child *child, struct ingest *ingest,
		     struct source **source, struct pebt_error *err)
{
	struct tracer_orders orders;
	struct step_source *step;
	int ret = make_orders(sampling, child, &orders, err);

	if (ret < 0)
		return ret;
	step = malloc(sizeof(*step));
	if (!step)
		return error_no_memory(err);
	*step = (struct step_source){ { start, take, finish, close_source, .fd = -1 },
				      { ingest, malloc(sizeof(struct sample_draft)),
					orders.is_exact },
				      .is_hung_up = true };
	ret = step->inbox.draft && describe(&ingest->description, sampling, &orders)
		      ? start_tracer(step, &orders, child, err)
		      : error_no_memory(err);
	if (ret < 0)
		close_source(&step->source);
	else
		*source = &step->source;
	return ret;
}
