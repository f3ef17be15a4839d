/* SPDX-License-Identifier: MIT */
#include "capture/perf/waits.h"

#include "base/error.h"
#include "decode/registers.h"
#include "model/events.h"

enum {
	/* A long wait gets a sample so often, so that any part of a trace has its share. */
	PIECE_NS = 100 * NS_PER_MS,
	/* This bounds a round's work and memory, if thousands of threads fall asleep at once. */
	MOST_LOOKS = 64,
};

static struct waiter *waiter_of(struct waits *waits, int32_t pid, int32_t tid)
{
	const uint64_t key[] = { (uint32_t)tid };
	uint32_t number = key_table_add(&waits->tids, &key);
	struct waiter *waiter;

	if (number == KEY_NONE || !array_extend(&waits->waiters, number + 1))
		return NULL;
	waiter = &waits->waiters.items[number];
	waiter->pid = pid;
	waiter->tid = tid;
	return waiter;
}

static void place_free(struct wait_place *place)
{
	buffer_free(&place->sleeper.stack);
	array_free(&place->chain);
	place->time = 0;
}

static void waiter_free(struct waiter *waiter)
{
	array_each (place, &waiter->places)
		place_free(place);
	array_free(&waiter->places);
	place_free(&waiter->short_place);
}

static void put_place(const struct waits *waits, const struct wait_place *place,
		      struct sample_draft *draft)
{
	struct pebt_sample *sample = &draft->sample;

	sample->has |= PEBT_HAS_IP;
	sample->ip = place->sleeper.ip;
	array_each (address, &place->chain)
		draft->frames[sample->frame_count++].address = *address;
	if (!place->sleeper.stack.size)
		return;
	draft->user_stack = (struct pebt_bytes){ .data = place->sleeper.stack.data,
						 .size = place->sleeper.stack.size };
	draft->fills_user_stack = draft->user_stack.size == waits->stack_size;
	sample->user_registers.abi = (place->sleeper.stack_pointer | sample->ip) > UINT32_MAX
					     ? REGISTER_ABI_64
					     : REGISTER_ABI_32;
	sample->user_registers.mask = 1 << REGISTER_SP | 1 << REGISTER_IP;
	draft->user_registers[0] = place->sleeper.stack_pointer;
	draft->user_registers[1] = place->sleeper.ip;
}

/* Leaves in `waited` what does not divide evenly. `place` may be NULL. */
static int write_sample(struct waits *waits, const struct waiter *waiter, bool is_preempted,
			struct short_waits *waited, struct wait_place *place, uint64_t time,
			struct pebt_error *err)
{
	struct sample_draft *draft = waits->stream->draft;
	struct pebt_sample *sample = sample_draft_start(draft);
	int ret;

	if (!waited->count || waited->ns < waited->count)
		return 0;
	sample->event = waits->first_event + is_preempted;
	sample->has = PEBT_HAS_THREAD | PEBT_HAS_TIME | PEBT_HAS_PERIOD |
		      (waited->count > 1 ? PEBT_HAS_REPEAT : 0U);
	sample->pid = waiter->pid;
	sample->tid = waiter->tid;
	sample->privilege = PEBT_PRIVILEGE_USER;
	sample->time = time;
	sample->period = waited->ns / waited->count;
	sample->repeat = waited->count > 1 ? waited->count : 0;
	*waited = (struct short_waits){ .ns = waited->ns % waited->count };
	if (place && place->time)
		put_place(waits, place, draft);
	ret = ingest_sample(waits->stream->ingest, draft, err);
	if (ret < 0 || !place || !draft->user_stack.data)
		return ret;
	buffer_free(&place->sleeper.stack);
	for (size_t i = 0; i < sample->frame_count; i++)
		if (!array_append(&place->chain, draft->frames[i].address))
			return error_no_memory(err);
	return 0;
}

/* Writes a long wait up to a time. */
static int write_piece(struct waits *waits, struct waiter *waiter, uint64_t time,
		       struct pebt_error *err)
{
	struct short_waits piece = { .count = 1, .ns = time - waiter->unwritten };
	struct wait_place *found = NULL;

	array_each (place, &waiter->places)
		if (place->time >= waiter->began && place->time <= time && !waiter->is_preempted)
			found = place;
	waiter->unwritten = time;
	return write_sample(waits, waiter, waiter->is_preempted, &piece, found, time, err);
}

static int write_short_waits(struct waits *waits, struct waiter *waiter, uint64_t time,
			     struct pebt_error *err)
{
	int ret = write_sample(waits, waiter, false, &waiter->blocked, &waiter->short_place, time,
			       err);

	return ret < 0 ? ret
		       : write_sample(waits, waiter, true, &waiter->preempted, NULL, time, err);
}

/*
 * A look meets a short wait by chance, and a longer one more often. So it is a fair sample of all
 * those since the last look that met one.
 */
static int end_wait(struct waits *waits, struct waiter *waiter, uint64_t time,
		    struct pebt_error *err)
{
	struct short_waits *sum = waiter->is_preempted ? &waiter->preempted : &waiter->blocked;
	bool is_short = time - waiter->began < SHORTEST_SINGLE_WAIT_NS, was_met = false;
	int ret = 0;

	if (!waiter->began || time < waiter->unwritten)
		return 0;
	if (is_short) {
		sum->count++;
		sum->ns += time - waiter->began;
	} else {
		ret = write_piece(waits, waiter, time, err);
	}
	array_each (place, &waiter->places) {
		if (place->time > time)
			break;
		if (is_short) {
			place_free(&waiter->short_place);
			waiter->short_place = *place;
			*place = (struct wait_place){ 0 };
			was_met = true;
		}
		place_free(place);
	}
	array_filter(place, &waiter->places, place->time);
	waiter->began = 0;
	return was_met ? write_short_waits(waits, waiter, time, err) : ret;
}

static bool want_look(struct waits *waits, struct waiter *waiter)
{
	bool is_listed = waiter->is_listed;

	waiter->is_listed = true;
	return is_listed || array_append(&waits->wanted, (uint32_t)(waiter - waits->waiters.items));
}

/* The lost records may have woken any thread, so /proc is asked again. */
static bool forget_states(struct waits *waits)
{
	bool ok = true;

	array_each (waiter, &waits->waiters) {
		waiter->began = 0;
		waiter->is_unknown = !waiter->has_ended;
		ok = ok && want_look(waits, waiter);
	}
	return ok;
}

static int see_sideband(void *context, const struct pebt_sideband *record, struct pebt_error *err)
{
	bool is_switch = record->type == PEBT_SWITCH_IN || record->type == PEBT_SWITCH_OUT;
	struct waits *waits = context;
	struct waiter *waiter;
	int ret = 0;

	if (record->type == PEBT_LOST)
		return forget_states(waits) ? 0 : error_no_memory(err);
	/* A thread that is being reaped has no id left. */
	if ((!is_switch && record->type != PEBT_EXIT) || record->tid <= 0)
		return is_switch;
	waiter = waiter_of(waits, record->pid, record->tid);
	if (!waiter)
		return error_no_memory(err);
	waiter->has_ended = !is_switch;
	if (record->type == PEBT_SWITCH_IN) {
		ret = end_wait(waits, waiter, record->time, err);
	} else if (is_switch) {
		waiter->began = waiter->unwritten = record->time;
		waiter->is_preempted = record->flags & PEBT_SIDEBAND_PREEMPTED;
	} else {
		waiter->began = 0;
		ret = write_short_waits(waits, waiter, record->time, err);
	}
	return ret < 0 ? ret : is_switch;
}

int waits_open(struct waits *waits, struct perf_stream *stream, size_t stack_size,
	       struct pebt_error *err)
{
	struct description *description = &stream->ingest->description;

	waits->stream = stream;
	waits->stack_size = stack_size;
	waits->first_event = (uint32_t)description->events.count;
	for (enum wait_kind kind = WAIT_BLOCKED; kind <= WAIT_PREEMPTED; kind++) {
		struct pebt_event *event = description_add_event(description);

		if (!event)
			return error_no_memory(err);
		event->name = kind == WAIT_BLOCKED ? "off-cpu" : "preempted";
		event->type = EVENT_TYPE_SOFTWARE;
		event->config = EVENT_DUMMY;
		event->config1 = kind;
		event->privilege = PEBT_COUNTS_USER;
		event->details = PEBT_IS_WAIT;
	}
	stream->see_sideband = see_sideband;
	stream->watcher = waits;
	return perf_clock_open(&waits->clock, err);
}

bool waits_add_running(struct waits *waits, const struct running_thread *thread)
{
	struct waiter *waiter = waiter_of(waits, thread->pid, thread->tid);

	if (waiter)
		waiter->is_unknown = true;
	return waiter && want_look(waits, waiter);
}

bool waits_peek(struct waits *waits, struct perf_record record)
{
	struct waiter *waiter;
	int32_t pid, tid;
	uint64_t time;

	if (record.type != RECORD_SWITCH)
		return true;
	/* It has nothing but the fields that all of pebt's own records end in. */
	pid = (int32_t)cursor_u32(&record.bytes, "pid");
	tid = (int32_t)cursor_u32(&record.bytes, "tid");
	time = cursor_u64(&record.bytes, "time");
	waiter = tid > 0 ? waiter_of(waits, pid, tid) : NULL;
	if (!waiter || time < waiter->latest_switch)
		return waiter || tid <= 0;
	waiter->latest_switch = time;
	waiter->is_unknown = false;
	waiter->needs_look =
		(record.misc & (MISC_SWITCH_OUT | MISC_SWITCH_OUT_PREEMPT)) == MISC_SWITCH_OUT;
	return !waiter->needs_look || want_look(waits, waiter);
}

static bool look_at(struct waits *waits, struct waiter *waiter)
{
	struct wait_place place = { .time = perf_clock_now(&waits->clock) };
	enum sleeper_outcome outcome;

	if (waiter->is_unknown && !waiter->began && thread_is_asleep(waiter->tid)) {
		waiter->began = waiter->unwritten = place.time;
		waiter->is_preempted = false;
		waiter->needs_look = true;
	}
	waiter->is_unknown = false;
	if (!waiter->needs_look)
		return true;
	waiter->needs_look = false;
	outcome = sleeper_read(&place.sleeper, waiter->tid, waits->stack_size);
	if (outcome == SLEEPER_DENIED && !waits->was_denied)
		note(waits->stream->ingest->notes,
		     "time off the CPU will not show where process %d waits: that takes the right "
		     "to ptrace it (see kernel.yama.ptrace_scope)",
		     waiter->pid);
	waits->was_denied |= outcome == SLEEPER_DENIED;
	if (outcome == SLEEPER_READ && array_append(&waiter->places, place))
		return true;
	place_free(&place);
	return outcome != SLEEPER_READ;
}

static bool look_at_sleepers(struct waits *waits)
{
	size_t looks = 0;
	bool ok = true;

	array_each (number, &waits->wanted) {
		struct waiter *waiter = &waits->waiters.items[*number];
		bool is_due = waiter->needs_look || waiter->is_unknown;

		looks += is_due;
		if (looks > MOST_LOOKS)
			break;
		waiter->is_listed = false;
		ok = ok && (!is_due || look_at(waits, waiter));
	}
	array_filter(number, &waits->wanted, waits->waiters.items[*number].is_listed);
	return ok;
}

/* Threads may come and go for days. A later record may already have given an id to a new one. */
static bool drop_ended(struct waits *waits)
{
	size_t ended = 0;
	bool ok = true;

	array_each (waiter, &waits->waiters) {
		waiter->has_ended &= waiter->latest_switch <= waits->written;
		ended += waiter->has_ended;
	}
	if (2 * ended <= waits->waiters.count)
		return true;
	array_each (waiter, &waits->waiters)
		if (waiter->has_ended)
			waiter_free(waiter);
	array_filter(waiter, &waits->waiters, !waiter->has_ended);
	key_table_clear(&waits->tids);
	waits->wanted.count = 0;
	array_each (waiter, &waits->waiters) {
		waiter->is_listed = false;
		ok = ok && waiter_of(waits, waiter->pid, waiter->tid) && want_look(waits, waiter);
	}
	return ok;
}

static int write_all(struct waits *waits, uint64_t time, struct pebt_error *err)
{
	int ret = 0;

	waits->written = time = max_u64(time, waits->stream->ingest->latest_time);
	array_each (waiter, &waits->waiters) {
		if (ret == 0 && waiter->began && time >= waiter->began + SHORTEST_SINGLE_WAIT_NS)
			ret = write_piece(waits, waiter, time, err);
		if (ret == 0)
			ret = write_short_waits(waits, waiter, time, err);
	}
	return ret == 0 && !drop_ended(waits) ? error_no_memory(err) : ret;
}

int waits_end_round(struct waits *waits, uint64_t began, struct pebt_error *err)
{
	/* A record is read in the round after its time at the latest, and has its turn in the next.
	 */
	uint64_t settled = waits->rounds[0];

	waits->rounds[0] = waits->rounds[1];
	waits->rounds[1] = began;
	if (!look_at_sleepers(waits))
		return error_no_memory(err);
	return settled >= waits->written + PIECE_NS ? write_all(waits, settled, err) : 0;
}

int waits_finish(struct waits *waits, uint64_t end, struct pebt_error *err)
{
	return write_all(waits, end, err);
}

void waits_free(struct waits *waits)
{
	array_each (waiter, &waits->waiters)
		waiter_free(waiter);
	array_free(&waits->waiters);
	array_free(&waits->wanted);
	key_table_free(&waits->tids);
	perf_clock_close(&waits->clock);
}
