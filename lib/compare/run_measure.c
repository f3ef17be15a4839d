/* SPDX-License-Identifier: MIT */
/*
 * The second pass over a run. The entries of a stack are not independent, so they are summed for
 * each sample before they are squared.
 */
#include "base/error.h"
#include "compare/run.h"
#include "format/read/artefacts.h"
#include "format/read/batch_view.h"
#include "model/range_faults.h"
#include "query/pass/pass.h"

/* What an entry adds to the subject that its branch is in. */
struct entry_measures {
	uint32_t subject, total; /* `subject` is KEY_NONE if the entry adds nothing */
	uint16_t instructions, units;
	float expected_cycles; /* Its range's mean over both sides; 0 if the range is unmatched. */
	bool ends_range, is_mispredicted, has_prediction;
};

struct stack_sums {
	uint32_t subject;
	uint32_t instructions, ranges, mispredicts, predictions;
	double cycles, expected_cycles;
};

struct measurer {
	struct run *run;
	const event_list *events;
	struct code_index *index;
	struct inputs inputs; /* for this second pass */

	const struct batch *batch;
	uint32_t event;
	location_list slots;
	ARRAY(struct entry_measures) entries; /* the distinct ones */
	ARRAY(struct stack_sums) touched;
	u32_array touched_rows; /* by subject: its index in `touched`, if it is there */
};

static struct location locate(const struct measurer *measurer, struct slot_address at)
{
	struct location location = measurer->slots.items[at.slot];

	location.offset += at.displacement;
	return location;
}

/* NULL if run_survey() left it out. */
static const struct attribution *find_attribution(const struct measurer *measurer,
						  struct location end, uint64_t size)
{
	const struct attribution_key key = attribution_key_of(measurer->event, end, size);
	uint32_t number = key_table_find(&measurer->run->attribution_keys, &key);

	return number == KEY_NONE ? NULL : &measurer->run->attributions.items[number];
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

static struct entry_measures measure_entry(const struct measurer *measurer,
					   struct distinct_entry entry)
{
	struct location end = locate(measurer, batch_branch(measurer->batch, entry.branch).from);
	struct entry_measures measures = {
		.is_mispredicted = entry.flags & PEBT_BRANCH_MISPREDICTED,
		.has_prediction = entry.flags & (PEBT_BRANCH_MISPREDICTED | PEBT_BRANCH_PREDICTED)
	};
	const struct attribution *attribution = NULL;

	if (entry.previous) {
		struct location start =
			locate(measurer, batch_branch(measurer->batch, entry.previous - 1).to);

		if (!range_fault_of(start, end))
			attribution =
				find_attribution(measurer, end, end.offset - start.offset + 1);
	}
	if (attribution) {
		measures.ends_range = true;
		measures.instructions = (uint16_t)attribution->instructions;
		measures.units = (uint16_t)attribution->units;
		measures.expected_cycles = expected_cycles(
			measurer->index, part_numbered(measurer->index, attribution->part));
	} else {
		attribution = find_attribution(measurer, end, 0);
	}
	measures.subject = attribution ? attribution->subject : KEY_NONE;
	measures.total = attribution ? measurer->index->subjects.items[attribution->subject].total
				     : KEY_NONE;
	return measures;
}

static bool measure_entries(struct measurer *measurer, const struct pebt_event *event)
{
	const struct batch *batch = measurer->batch;
	struct artefact_rules rules = artefact_rules_of(event);

	if (!array_resize(&measurer->entries, batch_distinct_entry_count(batch)))
		return false;
	for (size_t i = 0; i < measurer->entries.count; i++) {
		struct distinct_entry entry = batch_distinct_entry(batch, i);

		measurer->entries.items[entry.number] =
			batch_distinct_artefact(batch, i, rules)
				? (struct entry_measures){ .subject = KEY_NONE }
				: measure_entry(measurer, entry);
	}
	return true;
}

static struct stack_sums *sums_for(struct measurer *measurer, uint32_t subject)
{
	uint32_t *row = &measurer->touched_rows.items[subject];

	if (*row >= measurer->touched.count || measurer->touched.items[*row].subject != subject) {
		*row = (uint32_t)measurer->touched.count++;
		measurer->touched.items[*row] = (struct stack_sums){ .subject = subject };
	}
	return &measurer->touched.items[*row];
}

static void add_entry(struct stack_sums *sums, const struct entry_measures *measures,
		      uint16_t cycles)
{
	bool is_timed = cycles && measures->expected_cycles > 0;

	sums->instructions += measures->instructions;
	sums->ranges += measures->ends_range;
	sums->mispredicts += measures->is_mispredicted;
	sums->predictions += measures->has_prediction;
	sums->cycles += is_timed ? cycles : 0;
	sums->expected_cycles += is_timed ? measures->expected_cycles : 0;
}

static void add_if(struct moments *sums, bool counts, double a, double b, double times)
{
	if (counts)
		moments_add(sums, a, b, times);
}

static void measure_stack(struct measurer *measurer, const struct sample_cursor *at, double period)
{
	const uint32_t *numbers = batch_entry_numbers(measurer->batch);
	double times = (double)at->repeat, units = 0;

	measurer->touched.count = 0;
	for (size_t entry = at->first; entry < at->end; entry++) {
		const struct entry_measures *measures = &measurer->entries.items[numbers[entry]];

		if (measures->subject == KEY_NONE)
			continue;
		add_entry(sums_for(measurer, measures->subject), measures,
			  batch_entry_cycles(measurer->batch, entry));
		add_entry(sums_for(measurer, measures->total), measures,
			  batch_entry_cycles(measurer->batch, entry));
		units += period * measures->units;
	}
	moments_add(&measurer->run->events.items[measurer->event].units, 0, units, times);
	array_each (sums, &measurer->touched) {
		struct moments *of = measurer->run->subjects.items[sums->subject].of;

		add_if(&of[METRIC_INSTRUCTIONS], sums->instructions, period * sums->instructions,
		       units, times);
		add_if(&of[METRIC_TAKEN_BRANCHES], sums->ranges, period * sums->ranges, units,
		       times);
		add_if(&of[METRIC_MISPREDICT_RATE], sums->predictions, sums->mispredicts,
		       sums->predictions, times);
		add_if(&of[METRIC_CYCLES], sums->cycles > 0, sums->cycles, sums->expected_cycles,
		       times);
	}
}

static bool add_latency(struct measurer *measurer, const struct attribution *attribution,
			double latency, double times)
{
	struct part_position block = measurer->index->parts.items[attribution->part - 1].position;
	uint32_t part =
		code_index_part(measurer->index, attribution->subject, METRIC_LATENCY, &block);

	if (part == KEY_NONE)
		return false;
	measurer->index->parts.items[part].a[measurer->run->side] += times * latency;
	measurer->index->parts.items[part].b[measurer->run->side] += times;
	return true;
}

static bool measure_ip(struct measurer *measurer, const struct sample_cursor *at, double period)
{
	const struct batch *batch = measurer->batch;
	double times = (double)at->repeat;
	double latency = batch_context_of(batch, at->row).has & PEBT_HAS_LATENCY
				 ? (double)batch_latency(batch, at->row)
				 : 0;
	const struct slot_address *ip = batch_ip(batch, at->row);
	const struct attribution *attribution =
		ip ? find_attribution(measurer, locate(measurer, *ip), 0) : NULL;
	const uint32_t subjects[] = {
		attribution ? measurer->index->subjects.items[attribution->subject].total
			    : measurer->events->items[measurer->event].whole_program,
		attribution ? attribution->subject : 0
	};

	moments_add(&measurer->run->events.items[measurer->event].weights, 0, period, times);
	for (size_t i = 0; i < (attribution ? 2U : !ip); i++) {
		struct moments *of = measurer->run->subjects.items[subjects[i]].of;

		moments_add(&of[METRIC_EVENTS], period, period, times);
		add_if(&of[METRIC_LATENCY], latency > 0, latency, 1, times);
	}
	return !attribution || !attribution->part || latency == 0 ||
	       add_latency(measurer, attribution, latency, times);
}

static bool measure_event(struct measurer *measurer, uint32_t event)
{
	const struct batch *batch = measurer->batch;
	struct run *run = measurer->run;
	uint32_t kind = identities_event_kind(&run->identities, batch->recording, event);
	bool ok = kind < run->event_numbers.count;
	bool is_counted = event_is_counted(batch->stored.recording.events[event]);

	measurer->event = ok ? run->event_numbers.items[kind] : 0;
	ok = ok && measure_entries(measurer, batch->stored.recording.events[event]);
	for (struct sample_cursor at = { 0 }; ok && sample_cursor_next(&at, batch, event);) {
		double period = (double)at.weight / (double)max_u64(at.repeat, 1);

		if (!is_counted)
			measure_stack(measurer, &at, period);
		if (!is_counted || batch_ip(batch, at.row))
			ok = measure_ip(measurer, &at, period);
	}
	return ok;
}

static bool measure_batch(struct measurer *measurer, const struct batch *batch)
{
	bool ok = identities_locate_slots(&measurer->run->identities, batch, &measurer->slots);

	measurer->batch = batch;
	for (size_t row = 0; row < batch->summary.sideband; row++)
		measurer->run->throttles += batch_sideband(batch, row).type == PEBT_THROTTLE;
	for (size_t i = 0; ok && i < batch->chosen->events.count; i++)
		ok = measure_event(measurer, (uint32_t)batch->chosen->events.items[i].event);
	return ok;
}

static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct measurer *measurer = context;

	if (!item->batch)
		return 0;
	if (!inputs_are_unchanged(measurer->run->inputs, &measurer->inputs, item->batch))
		return error_set(err, PEBT_EIO, "%s: it has changed while it was read",
				 measurer->run->name);
	return measure_batch(measurer, item->batch) ? 0 : error_no_memory(err);
}

/*
 * Adds each subject's exact counts to its total. Call before any sample is measured, while the
 * subjects hold only what run_survey() counted.
 */
static void add_up_exact_counts(struct run *run, const struct code_index *index)
{
	for (uint32_t subject = 0; subject < run->subjects.count; subject++) {
		uint32_t total = index->subjects.items[subject].total;

		for (enum metric metric = 0; total != subject && metric < METRIC_COUNT; metric++)
			moments_add(&run->subjects.items[total].of[metric], 1, 0,
				    run->subjects.items[subject].of[metric].a);
	}
}

int run_measure(struct run *run, const event_list *events, struct code_index *index,
		struct pebt_error *err)
{
	struct measurer measurer = {
		.run = run, .events = events, .index = index, .inputs = inputs_again(run->inputs)
	};
	const struct pass pass = { .decoding.parts = BATCH_CYCLES | BATCH_IPS | BATCH_LATENCIES |
						     BATCH_SIDEBAND,
				   .take = take_chunk,
				   .context = &measurer };
	int ret = array_extend(&run->subjects, index->subjects.count) &&
				  array_reset(&measurer.touched_rows, index->subjects.count) &&
				  array_reserve(&measurer.touched, PEBT_MAX_LIST + 2)
			  ? 0
			  : error_no_memory(err);

	add_up_exact_counts(run, index);
	measurer.inputs.settings.filter = run->inputs->settings.filter;
	if (ret == 0)
		ret = pass_run(&measurer.inputs, &pass, err);
	run->inputs->damaged |= measurer.inputs.damaged;
	inputs_close(&measurer.inputs);
	array_free(&measurer.slots);
	array_free(&measurer.entries);
	array_free(&measurer.touched);
	array_free(&measurer.touched_rows);
	return ret;
}
