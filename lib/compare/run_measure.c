/* SPDX-License-Identifier: MIT */
/*
 * The second pass over the runs of a side. The entries of a stack are not independent, so they are
 * summed for each sample before they are squared.
 */
#include "base/error.h"
#include "compare/steps.h"
#include "model/range_faults.h"

/* No stack is so deep that one of these counts would overflow into the next. */
enum {
	ENTRIES_SHIFT = 0,
	RANGES_SHIFT = 16,
	MISPREDICTS_SHIFT = 32,
	PREDICTIONS_SHIFT = 48,
	PREFETCH_LEAD = 32,
};

/* What an entry adds to the subject that its branch is in. */
struct entry_measures {
	uint32_t subject; /* one past the last if the entry adds nothing */
	uint16_t instructions, units;
	float expected_cycles;
	uint8_t ends_range, is_mispredicted, has_prediction;
};

struct stack_sums {
	uint64_t counts;
	uint32_t instructions, units;
	uint32_t cycles;
	float expected_cycles;
};

struct measurer {
	const event_list *events;
	const struct code_index *index;
	struct identities *identities;
	ARRAY(struct run *) runs; /* by recording; NULL for one that is no run */

	struct run *run;
	const struct batch *batch;
	uint32_t event;
	const struct attributions *attributions; /* that event's */
	location_list slots;
	ARRAY(struct entry_measures) entries; /* the distinct ones */
	u32_array ips; /* by sample: the number of its IP's attribution, or KEY_NONE */
	ARRAY(struct stack_sums) sums; /* by subject, and one more; zero between stacks */
	u32_array touched;             /* the subjects whose sums are not zero */
	u32_array totals;              /* by subject, as in struct subject */
};

/* NULL if run_survey() left it out. */
static const struct attribution *find_attribution(const struct measurer *measurer,
						  struct location source)
{
	const struct attribution_key key = attribution_key_of(source, 0);
	uint32_t number = key_table_find(&measurer->attributions->keys, &key);

	return number == KEY_NONE ? NULL : &measurer->attributions->all.items[number];
}

/*
 * A range's mean cycles over both sides, or 0 if it is unmatched. A match by line alone does not
 * count, since other instructions may take other times.
 */
static float expected_cycles(const struct code_index *index, const struct code_part *part)
{
	const struct code_part *partner = part ? part_numbered(index, part->partner) : NULL;

	if (!partner || part->match == MATCH_LINE)
		return 0;
	return (float)((part->a[BASE] + part->a[NEW] + partner->a[BASE] + partner->a[NEW]) /
		       (part->b[BASE] + part->b[NEW] + partner->b[BASE] + partner->b[NEW]));
}

static struct location source_of(const struct measurer *measurer, struct distinct_entry entry)
{
	return slot_location(&measurer->slots, batch_branch(measurer->batch, entry.branch).from);
}

/* That of the range that it ends; else that of its branch. */
static struct attribution_key key_of(const struct measurer *measurer, struct distinct_entry entry)
{
	struct location end = source_of(measurer, entry), start;

	if (!entry.previous)
		return attribution_key_of(end, 0);
	start = slot_location(&measurer->slots,
			      batch_branch(measurer->batch, entry.previous - 1).to);
	return attribution_key_of(end,
				  range_fault_of(start, end) ? 0 : end.offset - start.offset + 1);
}

static struct entry_measures measure_entry(const struct measurer *measurer,
					   struct distinct_entry entry,
					   const struct attribution_key *key, uint32_t found)
{
	const struct attribution *attribution =
		found == KEY_NONE ? find_attribution(measurer, source_of(measurer, entry))
				  : &measurer->attributions->all.items[found];
	struct entry_measures measures = {
		.subject = attribution ? attribution->subject : (uint32_t)measurer->totals.count,
		.ends_range = found != KEY_NONE && attribution_key_is_of_range(key),
		.is_mispredicted = (entry.flags & PEBT_BRANCH_MISPREDICTED) != 0,
		.has_prediction =
			(entry.flags & (PEBT_BRANCH_MISPREDICTED | PEBT_BRANCH_PREDICTED)) != 0
	};

	if (attribution && measures.ends_range) {
		measures.instructions = attribution->instructions;
		measures.units = attribution->units;
		measures.expected_cycles = attribution->expected_cycles;
	}
	return measures;
}

/* `count` is at most KEY_GROUP_SIZE. */
static void measure_some_entries(struct measurer *measurer, size_t first, size_t count,
				 struct artefact_rules rules)
{
	struct attribution_key keys[KEY_GROUP_SIZE];
	uint32_t found[KEY_GROUP_SIZE];

	for (size_t i = 0; i < count; i++)
		keys[i] = key_of(measurer, batch_distinct_entry(measurer->batch, first + i));
	key_table_find_group(&measurer->attributions->keys, keys, count, found);
	for (size_t i = 0; i < count; i++)
		if (found[i] != KEY_NONE)
			__builtin_prefetch(&measurer->attributions->all.items[found[i]]);
	for (size_t i = 0; i < count; i++) {
		struct distinct_entry entry = batch_distinct_entry(measurer->batch, first + i);

		measurer->entries.items[entry.number] =
			batch_distinct_artefact(measurer->batch, first + i, rules)
				? (struct entry_measures){ .subject = (uint32_t)measurer->totals
									      .count }
				: measure_entry(measurer, entry, &keys[i], found[i]);
	}
}

static bool measure_entries(struct measurer *measurer, const struct pebt_event *event)
{
	size_t count = batch_distinct_entry_count(measurer->batch);

	if (!array_resize(&measurer->entries, count))
		return false;
	for (size_t first = 0; first < count; first += KEY_GROUP_SIZE)
		measure_some_entries(measurer, first, min_u64(count - first, KEY_GROUP_SIZE),
				     artefact_rules_of(event));
	return true;
}

/* Which subjects a stack visits cannot be predicted, so this has no branch. */
static ALWAYS_INLINE void add_sums(struct measurer *measurer, size_t *touched, uint32_t subject,
				   struct stack_sums more)
{
	struct stack_sums *sums = &measurer->sums.items[subject];

	measurer->touched.items[*touched] = subject;
	*touched += !sums->counts;
	sums->counts += more.counts;
	sums->instructions += more.instructions;
	sums->units += more.units;
	sums->cycles += more.cycles;
	sums->expected_cycles += more.expected_cycles;
}

/* Gives how many subjects are in `touched`. */
static size_t sum_entries(struct measurer *measurer, const struct sample_cursor *at)
{
	const uint32_t *numbers = batch_entry_numbers(measurer->batch);
	size_t touched = 0, last = measurer->batch->summary.entries - 1;

	for (size_t entry = at->first; entry < at->end; entry++) {
		const struct entry_measures *measures = &measurer->entries.items[numbers[entry]];
		uint32_t cycles = batch_entry_cycles(measurer->batch, entry);

		__builtin_prefetch(
			&measurer->entries.items[numbers[min_u64(entry + PREFETCH_LEAD, last)]]);
		add_sums(
			measurer, &touched, measures->subject,
			(struct stack_sums){
				.counts = UINT64_C(1) << ENTRIES_SHIFT |
					  (uint64_t)measures->ends_range << RANGES_SHIFT |
					  (uint64_t)measures->is_mispredicted << MISPREDICTS_SHIFT |
					  (uint64_t)measures->has_prediction << PREDICTIONS_SHIFT,
				.instructions = measures->instructions,
				.units = measures->units,
				.cycles = cycles * (measures->expected_cycles > 0),
				.expected_cycles =
					measures->expected_cycles * (float)(cycles > 0) });
	}
	return touched;
}

static void add_if(struct moments *sums, bool counts, double a, double b, double times)
{
	if (counts)
		moments_add(sums, a, b, times);
}

static void add_moments(struct moments *of, const struct stack_sums *sums, double period,
			double units, double times)
{
	uint16_t ranges = (uint16_t)(sums->counts >> RANGES_SHIFT),
		 mispredicts = (uint16_t)(sums->counts >> MISPREDICTS_SHIFT),
		 predictions = (uint16_t)(sums->counts >> PREDICTIONS_SHIFT);

	add_if(&of[METRIC_INSTRUCTIONS], sums->instructions, period * sums->instructions, units,
	       times);
	add_if(&of[METRIC_TAKEN_BRANCHES], ranges, period * ranges, units, times);
	add_if(&of[moments_index(METRIC_MISPREDICT_RATE)], predictions, mispredicts, predictions,
	       times);
	add_if(&of[moments_index(METRIC_CYCLES)], sums->cycles, sums->cycles, sums->expected_cycles,
	       times);
}

static void measure_stack(struct measurer *measurer, const struct sample_cursor *at, double period)
{
	size_t functions = sum_entries(measurer, at), touched = functions;
	double times = (double)at->repeat, units = 0;

	for (size_t i = 0; i < functions; i++) {
		uint32_t subject = measurer->touched.items[i];

		if (subject == measurer->totals.count)
			continue;
		__builtin_prefetch(&measurer->run->subjects.items[subject].of[METRIC_INSTRUCTIONS],
				   1);
		__builtin_prefetch(&measurer->run->subjects.items[subject]
					    .of[moments_index(METRIC_MISPREDICT_RATE)],
				   1);
		__builtin_prefetch(
			&measurer->run->subjects.items[subject].of[moments_index(METRIC_CYCLES)].bb,
			1);
		add_sums(measurer, &touched, measurer->totals.items[subject],
			 measurer->sums.items[subject]);
		units += period * measurer->sums.items[subject].units;
	}
	moments_add(&measurer->run->events.items[measurer->event].units, 0, units, times);
	for (size_t i = 0; i < touched; i++) {
		uint32_t subject = measurer->touched.items[i];

		if (subject < measurer->totals.count)
			add_moments(measurer->run->subjects.items[subject].of,
				    &measurer->sums.items[subject], period, units, times);
		measurer->sums.items[subject] = (struct stack_sums){ 0 };
	}
}

/* The parts are shared with the other side, so this is kept for add_latency_parts(). */
static bool add_latency(struct measurer *measurer, const struct attribution *attribution,
			double latency, double times)
{
	struct run *run = measurer->run;
	const uint64_t key[] = { pack_pair(attribution->subject, attribution->part) };
	uint32_t number = key_table_add(&run->latency_keys, &key);

	if (number == KEY_NONE || !array_extend(&run->latencies, number + 1))
		return false;
	run->latencies.items[number].cycles += times * latency;
	run->latencies.items[number].samples += times;
	return true;
}

static bool find_ips(struct measurer *measurer)
{
	struct attribution_key keys[KEY_GROUP_SIZE];

	if (!array_resize(&measurer->ips, measurer->batch->summary.samples))
		return false;
	for (size_t first = 0; first < measurer->ips.count; first += KEY_GROUP_SIZE) {
		size_t count = min_u64(measurer->ips.count - first, KEY_GROUP_SIZE);

		for (size_t i = 0; i < count; i++) {
			const struct slot_address *ip = batch_ip(measurer->batch, first + i);

			keys[i] = attribution_key_of(ip ? slot_location(&measurer->slots, *ip)
							: (struct location){ 0 },
						     0);
		}
		key_table_find_group(&measurer->attributions->keys, keys, count,
				     &measurer->ips.items[first]);
	}
	return true;
}

/* GCC drops a call to a function that only prefetches, unless it is inlined first. */
static ALWAYS_INLINE void prefetch_ip(const struct measurer *measurer, size_t row)
{
	if (measurer->ips.items[row] != KEY_NONE)
		__builtin_prefetch(&measurer->attributions->all.items[measurer->ips.items[row]]);
}

static void add_sample(struct measurer *measurer, uint32_t subject, double period, double latency,
		       double times)
{
	struct moments *of = measurer->run->subjects.items[subject].of;

	moments_add(&of[METRIC_EVENTS], period, period, times);
	add_if(&of[moments_index(METRIC_LATENCY)], latency > 0, latency, 1, times);
}

static bool measure_ip(struct measurer *measurer, const struct sample_cursor *at, double period)
{
	const struct batch *batch = measurer->batch;
	double times = (double)at->repeat;
	double latency = batch_context_of(batch, at->row).has & PEBT_HAS_LATENCY
				 ? (double)batch_latency(batch, at->row)
				 : 0;
	const struct attribution *attribution;

	moments_add(&measurer->run->events.items[measurer->event].weights, 0, period, times);
	if (!batch_ip(batch, at->row)) {
		add_sample(measurer, measurer->events->items[measurer->event].whole_program, period,
			   latency, times);
		return true;
	}
	/* The selection hides its code. */
	if (measurer->ips.items[at->row] == KEY_NONE)
		return true;
	attribution = &measurer->attributions->all.items[measurer->ips.items[at->row]];
	add_sample(measurer, measurer->totals.items[attribution->subject], period, latency, times);
	add_sample(measurer, attribution->subject, period, latency, times);
	return !attribution->part || latency == 0 ||
	       add_latency(measurer, attribution, latency, times);
}

static bool measure_event(struct measurer *measurer, uint32_t event)
{
	const struct batch *batch = measurer->batch;
	struct run *run = measurer->run;
	uint32_t kind = identities_event_kind(measurer->identities, batch->recording, event);
	bool ok;

	if (kind >= run->event_numbers.count || run->event_numbers.items[kind] == KEY_NONE ||
	    run_metric_of(run, kind) != METRIC_COUNT)
		return kind != KEY_NONE;
	measurer->event = run->event_numbers.items[kind];
	measurer->attributions = &run->events.items[measurer->event].attributions;
	ok = measure_entries(measurer, batch->stored.recording.events[event]) && find_ips(measurer);
	for (struct sample_cursor at = { 0 }; ok && sample_cursor_next(&at, batch, event);) {
		double period = (double)at.weight / (double)max_u64(at.repeat, 1);

		prefetch_ip(measurer, at.row);
		measure_stack(measurer, &at, period);
		ok = measure_ip(measurer, &at, period);
	}
	return ok;
}

static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct measurer *measurer = context;
	const struct batch *batch = measurer->batch = item->batch;
	bool ok = identities_locate_slots(measurer->identities, batch, &measurer->slots);

	measurer->run = measurer->runs.items[batch->recording];
	for (size_t row = 0; measurer->run && row < batch->summary.sideband; row++)
		measurer->run->throttles += batch_sideband(batch, row).type == PEBT_THROTTLE;
	array_each (event, &batch->chosen->events)
		ok = ok && (!measurer->run || measure_event(measurer, (uint32_t)event->event));
	return ok ? 0 : error_no_memory(err);
}

/*
 * Adds each subject's exact counts to its total. Call before any sample is measured, while the
 * subjects hold only what run_survey() counted.
 */
static void add_up_exact_counts(struct run *run, const struct code_index *index)
{
	for (uint32_t subject = 0; subject < run->subjects.count; subject++) {
		uint32_t total = index->subjects.items[subject].total;
		const struct subject_moments *own = &run->subjects.items[subject];

		if (total == subject)
			continue;
		for (size_t i = 0; i < COUNT_OF(own->of); i++)
			moments_add(&run->subjects.items[total].of[i], 1, 0, own->of[i].a);
		for (size_t i = 0; i < COST_COUNT; i++)
			run->subjects.items[total].costs[i] += own->costs[i];
	}
}

static bool prepare_attributions(struct attributions *attributions, const struct code_index *index)
{
	const struct attribution_key *keys;

	if (!attributions_index(attributions))
		return false;
	keys = key_table_keys(&attributions->keys);
	for (size_t i = 0; i < attributions->all.count; i++)
		if (attribution_key_is_of_range(&keys[i]))
			attributions->all.items[i].expected_cycles = expected_cycles(
				index, part_numbered(index, attributions->all.items[i].part));
	return true;
}

static bool prepare_run(struct run *run, const struct code_index *index)
{
	if (!array_extend(&run->subjects, index->subjects.count))
		return false;
	add_up_exact_counts(run, index);
	array_each (event, &run->events)
		if (!prepare_attributions(&event->attributions, index))
			return false;
	return true;
}

static bool prepare(struct measurer *measurer, struct comparison *comparison, enum side side)
{
	const struct code_index *index = measurer->index;

	/* A stack adds a subject for each entry, and two totals; add_sums() writes one more. */
	if (!array_reset(&measurer->runs, measurer->identities->catalog->recordings.count) ||
	    !array_reset(&measurer->sums, index->subjects.count + 1) ||
	    !array_resize(&measurer->totals, index->subjects.count) ||
	    !array_reserve(&measurer->touched, PEBT_MAX_LIST + 3))
		return false;
	for (size_t i = 0; i < index->subjects.count; i++)
		measurer->totals.items[i] = index->subjects.items[i].total;
	array_each (run, &comparison->runs) {
		if (run->side != side)
			continue;
		measurer->runs.items[run->number] = run;
		if (!prepare_run(run, index))
			return false;
	}
	return true;
}

int measure_runs(struct comparison *comparison, enum side side, struct pebt_error *err)
{
	struct pebt_query *query = comparison->queries[side];
	struct measurer measurer = { .events = &comparison->events,
				     .index = &comparison->index,
				     .identities = query_identities(query) };
	const struct rereader rereader = { .take_chunk = take_chunk,
					   .parts = BATCH_CYCLES | BATCH_IPS | BATCH_LATENCIES |
						    BATCH_SIDEBAND,
					   .context = &measurer };
	int ret = prepare(&measurer, comparison, side) ? query_add_rereader(query, rereader, err)
						       : error_no_memory(err);

	if (ret == 0)
		ret = query_reread(query, err);
	array_each (run, &comparison->runs)
		array_each (event, &run->events)
			if (run->side == side)
				attributions_free(&event->attributions);
	array_free(&measurer.runs);
	array_free(&measurer.slots);
	array_free(&measurer.entries);
	array_free(&measurer.touched);
	array_free(&measurer.ips);
	array_free(&measurer.sums);
	array_free(&measurer.totals);
	return ret;
}

bool add_latency_parts(struct comparison *comparison)
{
	struct code_index *index = &comparison->index;

	array_each (run, &comparison->runs) {
		const uint64_t *keys = key_table_keys(&run->latency_keys);

		for (size_t i = 0; i < run->latencies.count; i++) {
			const struct part_position block =
				part_position_of(index, part_numbered(index, (uint32_t)keys[i]));
			uint32_t part = code_index_part(index, (uint32_t)(keys[i] >> 32),
							METRIC_LATENCY, &block);

			if (part == KEY_NONE)
				return false;
			index->parts.items[part].a[run->side] += run->latencies.items[i].cycles;
			index->parts.items[part].b[run->side] += run->latencies.items[i].samples;
		}
	}
	return true;
}
