/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/harnesses.h"

#include <unistd.h>

#include "base/numbers.h"
#include "capture/step/supervisor/measuring.h"

/* How benchmark::State begins. Its inline functions use these, so they keep their places. */
struct google_state {
	uint64_t total_iterations, batch_leftover, max_iterations;
};

/* A std::string of libstdc++. */
struct google_string {
	uint64_t text, size, small[2];
};

/* A report begins with the parts of its name: the function, its arguments, and its options. */
enum {
	GOOGLE_NAME_PARTS = 8
};

/*
 * Go's monitor moves the work to another thread if a system call takes 20 us, and preempts a
 * goroutine after 10 ms. In a recording either would strike at random, so it looks less often, and
 * its clock is slow. It still frees a program that would otherwise wait for ever.
 */
enum {
	GO_MONITOR_SLEEP_US = 200000,
	GO_MONITOR_SLOWDOWN = 1000,
};

enum {
	GO_INSTRUCTIONS = 500000000, /* for one benchmark */
	LEAST_GO_ITERATIONS = 10,
	MOST_GO_ITERATIONS = 1000,
};

static bool read_memory(const struct member *member, uint64_t address, void *to, size_t size)
{
	return pread(member->memory, to, size, (off_t)address) == (ssize_t)size;
}

/* Both harnesses join the parts of a name by slashes. */
static void add_to_name(struct member *member, uint64_t text, uint64_t size)
{
	char *name = member->harness.name;
	size_t length = strlen(name), start = length + (length > 0);

	if (!size || start + 1 >= BENCHMARK_NAME_SIZE)
		return;
	size = min_u64(size, BENCHMARK_NAME_SIZE - 1 - start);
	if (!read_memory(member, text, name + start, size))
		return;
	name[start + size] = '\0';
	if (length)
		name[length] = '/';
}

static void begin_run(struct family *family, struct member *member)
{
	measuring_take_control(family, member);
	measuring_close(family, member, NULL, 0);
	member->harness.has_run = true;
}

static void report_run(struct family *family, struct member *member, uint64_t iterations)
{
	struct harness *harness = &member->harness;

	if (harness->has_run)
		measuring_close(family, member, iterations && *harness->name ? harness->name : NULL,
				iterations);
	harness->has_run = false;
}

/* Without a unit, it would warn once for each benchmark. */
static bool add_unit(const struct member *member, uint64_t address)
{
	struct google_string string;
	char text[sizeof(GOOGLE_MIN_TIME)];

	return read_memory(member, address, &string, sizeof(string)) &&
	       read_memory(member, string.text, text, sizeof(text)) &&
	       memcmp(text, GOOGLE_MIN_TIME, sizeof(text)) == 0 &&
	       pwrite(member->memory, GOOGLE_MIN_TIME_WITH_UNIT, sizeof(text), (off_t)string.text) >
		       0;
}

/* A lone thread may have handed work to others, and those follow it. */
static void switch_google(struct family *family, struct seat *seat, bool counts)
{
	if (seat->member->harness.thread_count > 1)
		measuring_switch(seat, counts);
	else
		measuring_switch_all(family, seat->member, counts);
}

/* Each thread of a benchmark waits here for the others, so none has begun its iterations yet. */
static void start_google(struct family *family, struct seat *seat)
{
	struct harness *harness = &seat->member->harness;

	if (!harness->running_count++)
		harness->iterations = harness->thread_count = 0;
	harness->thread_count++;
	begin_run(family, seat->member);
	switch_google(family, seat, true);
}

static void finish_google(struct family *family, struct seat *seat, uint64_t address)
{
	struct harness *harness = &seat->member->harness;
	struct google_state state;

	if (read_memory(seat->member, address, &state, sizeof(state)))
		harness->iterations += state.max_iterations + state.batch_leftover;
	measuring_switch(seat, false);
	if (harness->running_count && !--harness->running_count)
		measuring_switch_all(family, seat->member, false);
}

static void report_google(struct family *family, struct member *member, uint64_t address)
{
	struct harness *harness = &member->harness;
	struct google_string parts[GOOGLE_NAME_PARTS] = { 0 };

	*harness->name = '\0';
	read_memory(member, address, parts, sizeof(parts));
	for (size_t i = 0; i < GOOGLE_NAME_PARTS; i++)
		add_to_name(member, parts[i].text, parts[i].size);
	measuring_switch_all(family, member, false);
	report_run(family, member, harness->is_skipped ? 0 : harness->iterations);
	harness->is_skipped = false;
	harness->running_count = 0;
}

/* A parent that is not known yet is the benchmark that was named last. */
static void name_go(struct member *member, uint64_t parent, uint64_t text, uint64_t size)
{
	struct harness *harness = &member->harness;
	uint32_t depth = 0;

	while (depth < harness->depth && harness->parents[depth].address != parent)
		depth++;
	if (depth == COUNT_OF(harness->parents))
		return;
	if (depth == harness->depth)
		harness->parents[depth] =
			(struct go_parent){ .address = parent,
					    .name_length = strlen(harness->name) };
	harness->depth = depth + 1;
	harness->name[harness->parents[depth].name_length] = '\0';
	add_to_name(member, text, size);
	for (char *space = harness->name; (space = strchr(space, ' '));)
		*space = '_';
}

/*
 * Go has tried one iteration. A cheap one needs many more, or starting a goroutine would be a large
 * part of its cost. The number has no steps: any set-up is spread over it, so two builds on either
 * side of a step would differ.
 */
static uint64_t choose_iterations(const struct family *family, const struct member *member)
{
	uint64_t fitting = GO_INSTRUCTIONS / max_u64(measuring_instructions(family, member), 1);

	return min_u64(max_u64(fitting, LEAST_GO_ITERATIONS), MOST_GO_ITERATIONS);
}

static bool prolong_sleep(const struct seat *seat, uint64_t rsp)
{
	const uint32_t microseconds = GO_MONITOR_SLEEP_US;

	return seat == seat->member->harness.go_monitor &&
	       pwrite(seat->member->memory, &microseconds, sizeof(microseconds),
		      (off_t)(rsp + sizeof(uint64_t))) > 0;
}

/* C++ has `this` in RDI, or in RSI if a string is returned. Go's arguments are RAX, RBX and RCX. */
static void follow_harness(struct family *family, struct seat *seat, enum hook hook, uint64_t *r)
{
	struct member *member = seat->member;

	measuring_catch_up(family, member);
	switch (hook) {
	case HOOK_GOOGLE_START:
		start_google(family, seat);
		break;
	case HOOK_GOOGLE_FINISH:
		finish_google(family, seat, r[RDI]);
		break;
	case HOOK_GOOGLE_PAUSE:
	case HOOK_GOOGLE_RESUME:
		switch_google(family, seat, hook == HOOK_GOOGLE_RESUME);
		break;
	case HOOK_GOOGLE_SKIP:
		member->harness.is_skipped = true;
		break;
	case HOOK_GOOGLE_REPORT:
		report_google(family, member, r[RSI]);
		break;
	case HOOK_GO_RUN:
		name_go(member, r[RAX], r[RBX], r[RCX]);
		break;
	case HOOK_GO_ITERATE:
		if (member->harness.chooses_iterations && r[RBX] > 1)
			r[RBX] = choose_iterations(family, member);
		break;
	case HOOK_GO_RESET:
		begin_run(family, member);
		break;
	case HOOK_GO_START:
	case HOOK_GO_STOP:
		measuring_switch_all(family, member, hook == HOOK_GO_START);
		break;
	case HOOK_GO_REPORT:
		report_run(family, member, r[RAX]);
		break;
	default:
		break;
	}
}

/* CodSpeed's fork of Google Benchmark marks its benchmarks itself, with client requests. */
void harness_take_hook(struct family *family, struct seat *seat, struct mailbox *mailbox)
{
	enum hook hook = mailbox->hook;

	if (hook == HOOK_GO_MONITOR)
		seat->member->harness.go_monitor = seat;
	else if (hook == HOOK_GO_SLEEP)
		prolong_sleep(seat, mailbox->registers[RSP]);
	else if (hook == HOOK_GO_RETAKE)
		mailbox->registers[RAX] /= GO_MONITOR_SLOWDOWN;
	else if (hook == HOOK_GO_PACE_SCAVENGER) /* RCX is the last heap goal; at first it is 0. */
		mailbox->registers[RCX] = 0;
	else if (hook == HOOK_GOOGLE_MIN_TIME)
		add_unit(seat->member, mailbox->registers[RDI]);
	else if (!seat->member->measurement.makes_requests)
		follow_harness(family, seat, hook, mailbox->registers);
}
