/* SPDX-License-Identifier: MIT */
/* Branches for machines that have no PMU: the program runs from a code cache that counts them. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "capture/request/source.h"
#include "capture/step/costs/caches.h"
#include "capture/step/inbox.h"
#include "capture/step/isa.h"
#include "capture/step/supervisor/supervisor.h"
#include "capture/system/system_files.h"
#include "model/events.h"
#include "symbols/names/function_names.h"

enum {
	DEFAULT_FREQUENCY = 2000,
	MAX_FREQUENCY = 100000,
	DEFAULT_DEPTH = 32,
	READ_SIZE = 1 << 20,
};

/* How long to wait for a silent supervisor, as when its tracee is in an uninterruptible wait. */
#define PATIENCE_NS (60 * NS_PER_SECOND)

struct step_source {
	struct source source;
	struct inbox inbox;
	struct orders orders;
	pid_t supervisor;
	bool is_hung_up, shows_breakdown;
};

static int start(struct source *source, struct pebt_error *err)
{
	(void)source, (void)err;
	return 0;
}

static int receive(struct step_source *step, struct pebt_error *err)
{
	struct buffer *bytes = &step->inbox.bytes;
	uint8_t *room = buffer_extend(bytes, READ_SIZE);
	ssize_t got = room ? recv(step->source.fd, room, READ_SIZE, MSG_DONTWAIT) : -1;

	if (!room)
		return error_no_memory(err);
	bytes->size -= READ_SIZE - (got > 0 ? (size_t)got : 0);
	step->is_hung_up = got == 0 || (got < 0 && errno != EAGAIN);
	return 0;
}

static int await_bytes(struct step_source *step, struct pebt_error *err)
{
	return poll_for(&(struct pollfd){ .fd = step->source.fd, .events = POLLIN }, 1, PATIENCE_NS)
		       ? 0
		       : error_set(err, PEBT_EIO, "the step source's supervisor does not answer");
}

static int check_supervisor(const struct step_source *step, struct pebt_error *err)
{
	return step->is_hung_up && step->inbox.outcomes < 2
		       ? error_set(err, PEBT_EIO,
				   "the step source's supervisor was killed, or ran out of memory")
		       : 0;
}

static int take(struct source *source, struct pebt_error *err)
{
	struct step_source *step = (struct step_source *)source;
	int ret = receive(step, err);

	if (ret == 0)
		ret = inbox_ingest(&step->inbox, err);
	return ret < 0 ? ret : check_supervisor(step, err);
}

/* No trace is open yet, so what comes before the first outcome stays in the inbox. */
static int await_start(struct step_source *step, struct pebt_error *err)
{
	int ret = 0;

	while (ret == 0) {
		if ((ret = await_bytes(step, err)) == 0 && (ret = receive(step, err)) == 0 &&
		    (ret = inbox_find_outcome(&step->inbox, err)) == 0)
			ret = check_supervisor(step, err);
	}
	return ret < 0 ? ret : 0;
}

static bool has_region(const struct description *description, const char *pattern)
{
	array_each (region, &description->regions)
		if (function_matches(pattern, (*region)->name, (*region)->name))
			return true;
	return false;
}

/*
 * A region may have another of its function's names, so a pattern is blamed only if too few came.
 */
static void note_regions(const struct step_source *step)
{
	const struct ingest *ingest = step->inbox.ingest;
	const struct description *description = &ingest->description;

	for (size_t i = 0; description->regions.count < step->orders.within_count &&
			   i < step->orders.within_count;
	     i++)
		if (!has_region(description, step->orders.within[i]))
			note(ingest->notes,
			     "nothing was recorded within %s: it has no symbol, was inlined, or "
			     "was not called",
			     step->orders.within[i]);
	if (step->orders.finds_benchmarks && description->regions.count)
		note(ingest->notes, "found %zu benchmark%s", description->regions.count,
		     description->regions.count == 1 ? "" : "s");
	else if (step->orders.finds_benchmarks && !step->inbox.has_samples)
		note(ingest->notes, "nothing was recorded: the harness reported no benchmark");
	else if (step->orders.finds_benchmarks)
		note(ingest->notes, "found no benchmarks, so the whole command is recorded");
	else if (step->orders.settings.answers_client_requests && !description->regions.count)
		note(ingest->notes,
		     "nothing was recorded: no program marked a benchmark with a client request");
}

static void note_breakdown(const struct inbox *inbox)
{
	struct costs total = { 0 };

	for (enum work work = 0; work < WORK_COUNT; work++)
		costs_add_work(&total, work, (int64_t)inbox->work[work]);
	note(inbox->ingest->notes, "%-20s %15s %8s %7s", "work", "count", "price", "share");
	for (enum work work = 0; work < WORK_COUNT; work++)
		if (inbox->work[work])
			note(inbox->ingest->notes, "%-20s %15" PRIu64 " %8" PRIu32 " %6.2f%%",
			     work_prices[work].name, inbox->work[work], work_prices[work].cycles,
			     100.0 * (double)inbox->work[work] * work_prices[work].cycles /
				     (double)max_u64((uint64_t)total.of[COST_CYCLES], 1));
}

static int finish(struct source *source, struct pebt_error *err)
{
	struct step_source *step = (struct step_source *)source;
	int ret = 0;

	shutdown(source->fd, SHUT_WR);
	while (ret == 0 && step->inbox.outcomes < 2 && (ret = await_bytes(step, err)) == 0)
		ret = take(source, err);
	if (ret == 0)
		ret = inbox_finish(&step->inbox, err);
	if (ret < 0)
		return ret;
	note_regions(step);
	if (step->shows_breakdown)
		note_breakdown(&step->inbox);
	return system_call_object_finish(&step->inbox.system_calls, step->inbox.ingest, err);
}

static void close_source(struct source *source)
{
	struct step_source *step = (struct step_source *)source;
	struct pollfd readable = { .fd = source->fd, .events = POLLIN };
	char unwanted[1 << 12];

	shutdown(source->fd, SHUT_WR);
	while (!step->is_hung_up && poll_for(&readable, 1, NS_PER_SECOND) != 0)
		step->is_hung_up = read(source->fd, unwanted, sizeof(unwanted)) <= 0;
	close(source->fd);
	if (step->supervisor > 0)
		waitpid(step->supervisor, NULL, step->is_hung_up ? 0 : WNOHANG);
	inbox_free(&step->inbox);
	free(step);
}

static const char *what_it_cannot_do(const struct sampling *sampling)
{
	const struct event_spec *event = sampling->event_count ? sampling->events : NULL;
	uint64_t filter = sampling->branch_filter | (event ? event->branch_filter : 0);

	if (sampling->target.is_everything)
		return "the step source cannot record whole CPUs";
	if (sampling->mode == MODE_COUNT || sampling->mode == MODE_BTS)
		return "the step source has no counters and no BTS, but --exact gives every branch";
	if (sampling->memory || sampling->registers)
		return "the step source gives no memory accesses or registers, but --model models "
		       "misses";
	if (filter & ~(uint64_t)(BRANCH_FILTER_ANY | BRANCH_FILTER_USER | BRANCH_FILTER_TYPE_SAVE))
		return "the step source has no branch filters";
	if (event && (sampling->event_count > 1 || !event_spec_is_clock(event) ||
		      event->precision || event->privilege == PEBT_COUNTS_KERNEL))
		return "the step source samples only by its count of taken branches";
	return NULL;
}

/* If the user names a clock event, it only sets the rate; its period is in ns. */
static int choose_rate(const struct sampling *sampling, struct settings *settings,
		       struct pebt_error *err)
{
	const struct event_spec *clock = sampling->event_count ? sampling->events : NULL;
	bool has_own_rate = clock && (clock->period || clock->frequency);
	uint64_t period = has_own_rate ? clock->period : sampling->period;
	uint64_t frequency = has_own_rate ? clock->frequency : sampling->frequency;

	settings->depth = !step_keeps_stacks(sampling) ? 1
			  : sampling->depth            ? sampling->depth
						       : DEFAULT_DEPTH;
	settings->period = clock ? 0 : period;
	settings->frequency = settings->period ? 0
			      : period         ? max_u64(NS_PER_SECOND / period, 1)
			      : frequency      ? frequency
					       : DEFAULT_FREQUENCY;
	if (settings->frequency > MAX_FREQUENCY)
		return error_set(err, PEBT_EUNSUPPORTED,
				 "the step source takes at most %d samples a second, not %" PRIu64,
				 MAX_FREQUENCY, settings->frequency);
	if (settings->period &&
	    (settings->period < settings->depth || settings->period > INT32_MAX))
		return error_set(err, PEBT_EUNSUPPORTED,
				 "the step source needs a period from %" PRIu32
				 " (the depth) to %d taken branches",
				 settings->depth, INT32_MAX);
	return 0;
}

/*
 * Refuses a privileged command. Linux would run it without its privileges, since it is traced while
 * it starts.
 */
static int check_command(const struct child *child, struct pebt_error *err)
{
	char path[PATH_MAX];
	struct stat file;

	if (command_find(child->name, path, NULL) == 0 && stat(path, &file) == 0 &&
	    ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
	     (file.st_mode & S_ISGID && file.st_gid != getegid()) ||
	     (geteuid() && getxattr(path, "security.capability", NULL, 0) > 0)))
		return error_set(err, PEBT_EUNSUPPORTED,
				 "%s gains privileges, so the step source cannot run it", path);
	return 0;
}

/* In the /proc of another pid namespace, the ids that pebt knows are those of strangers. */
static bool has_own_proc(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

static const char *copy_text(struct arena *arena, const char *text)
{
	return text ? arena_string(arena, text) : NULL;
}

static const char *const *copy_texts(struct arena *arena, const char *const *texts, size_t count)
{
	const char **copies = arena_alloc(arena, (count + 1) * sizeof(*copies));

	for (size_t i = 0; copies && i < count; i++)
		copies[i] = copy_text(arena, texts[i]);
	return copies;
}

static int make_orders(const struct sampling *sampling, const struct child *child,
		       struct arena *arena, struct orders *orders, struct pebt_error *err)
{
	const struct search_path *search = &sampling->search;
	bool keeps_callers =
		sampling_is_exact(sampling) ? !sampling->has_no_callers : sampling->call_chains;
	bool finds_benchmarks = sampling->benchmarking && !sampling->within_count;
	struct pid_list pids = sampling->target.pids;
	int ret = pids.count ? 0 : check_command(child, err);

	if (pids.count > 1)
		ret = error_set(err, PEBT_EUNSUPPORTED,
				"software branches are for one process and its descendants, so -p "
				"takes one pid");
	if (sampling->waits == WAITS_NEEDED)
		ret = error_set(
			err, PEBT_EUNSUPPORTED,
			"software branches tell nothing of time, so they cannot have --off-cpu");

	*orders = (struct orders){
		.pid = pids.count ? pids.items[0] : child->pid,
		.is_running = pids.count,
		.settings = { .mode = sampling->mode == MODE_EXACT     ? ENGINE_COUNT
				      : sampling->mode == MODE_ORDERED ? ENGINE_ORDER
								       : ENGINE_SAMPLE,
			      .follows_calls = keeps_callers || sampling->within_count,
			      .answers_client_requests =
				      sampling->answers_client_requests || finds_benchmarks,
			      .fixes_seeds = sampling->benchmarking },
		.finds_benchmarks = finds_benchmarks,
		.benchmarking = sampling->benchmarking,
		.keeps_callers = keeps_callers,
		.within = copy_texts(arena, sampling->within, sampling->within_count),
		.within_count = sampling->within_count,
		.search = { .binaries = copy_texts(arena, search->binaries, search->binary_count),
			    .binary_count = search->binary_count,
			    .sysroot = copy_text(arena, search->sysroot) }
	};
	if (arena->failed)
		return error_no_memory(err);
	if (sampling->model) {
		orders->model = *sampling->model;
		orders->settings.cache_sets =
			(uint32_t)(*orders->model.of / (CACHE_WAYS << LINE_SHIFT));
	}
	if (what_it_cannot_do(sampling))
		return error_set(err, PEBT_EUNSUPPORTED, "%s", what_it_cannot_do(sampling));
	if (!has_own_proc())
		return error_set(err, PEBT_EUNSUPPORTED,
				 "the step source needs /proc, mounted for this pid namespace");
	if (ret == 0 && sampling->mode == MODE_SAMPLE)
		ret = choose_rate(sampling, &orders->settings, err);
	return ret < 0 ? ret : isa_describe(sampling->isa, &orders->settings, err);
}

/* The patterns as they were given, in one text. */
static const char *describe_within(struct arena *arena, const struct orders *orders)
{
	const char *text = orders->settings.answers_client_requests && !orders->finds_benchmarks
				   ? "client requests"
				   : NULL;

	for (size_t i = 0; i < orders->within_count; i++)
		text = text ? arena_printf(arena, "%s, %s", text, orders->within[i])
			    : orders->within[i];
	return text;
}

static bool describe(struct step_source *step, const struct sampling *sampling)
{
	struct description *description = &step->inbox.ingest->description;

	description->recording.source = "step";
	description->recording.isa = isa_name(sampling->isa);
	description->recording.within = describe_within(&description->arena, &step->orders);
	return step_events_describe(&step->inbox.events, description, sampling, &step->orders);
}

static int start_supervisor(struct step_source *step, const struct orders *orders,
			    struct pebt_error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start the step source's supervisor");
	step->source.fd = ends[0];
	step->supervisor = fork();
	if (step->supervisor == 0)
		supervisor_run(orders, ends[1]);
	close(ends[1]);
	if (step->supervisor < 0)
		return error_errno(err, "cannot start the step source's supervisor");
	return await_start(step, err);
}

bool step_source_is_built(void)
{
	return true;
}

int step_source_open(const struct sampling *sampling, struct child *child, struct ingest *ingest,
		     struct source **source, struct pebt_error *err)
{
	struct orders orders;
	struct step_source *step;
	int ret = make_orders(sampling, child, &ingest->description.arena, &orders, err);

	if (ret < 0)
		return ret;
	step = malloc(sizeof(*step));
	if (!step)
		return error_no_memory(err);
	*step = (struct step_source){
		.source = { .start = start,
			    .take = take,
			    .finish = finish,
			    .close = close_source,
			    .fd = -1 },
		.inbox = { .ingest = ingest,
			   .draft = malloc(sizeof(struct sample_draft)),
			   .keeps_stacks = step_keeps_stacks(sampling),
			   .counts_all_code = sampling_is_exact(sampling) && !orders.within_count &&
					      !orders.settings.answers_client_requests },
		.shows_breakdown = sampling->shows_breakdown,
		.orders = orders,
		.is_hung_up = true
	};
	ret = step->inbox.draft && describe(step, sampling) ? start_supervisor(step, &orders, err)
							    : error_no_memory(err);
	if (ret < 0)
		close_source(&step->source);
	else
		*source = &step->source;
	return ret;
}
