/* SPDX-License-Identifier: MIT */
/* The entries of a stack are not independent, so each sample's are added up before they are
 * squared. */
#include "analysis/artefacts.h"
#include "analysis/range_faults.h"
#include "analysis/stacks.h"
#include "base/error.h"
#include "compare/run.h"

/* What each use of an arc adds to the subject that its branch is in. */
struct arc_measures {
	uint32_t subject, total; /* the first is KEY_NONE if nothing */
	uint16_t instructions, units;
	float expected_cycles; /* the mean of its range on both sides; 0 if it has none there */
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

	const struct batch *batch;
	uint32_t event;
	ARRAY(struct location) slots;
	ARRAY(struct arc_measures) arcs; /* by rank */
	ARRAY(struct stack_sums) touched;
	u32_array touched_rows; /* by subject: its place in that list, if it is there */
};

static int load(struct batch *batch, void *state, const void *settings, struct pebt_error *err)
{
	int ret = batch_load_stacks(batch, STACKS_CYCLES, err);

	(void)state;
	(void)settings;
	if (ret == 0)
		ret = batch_load(batch, COLUMN_LATENCY, err);
	if (ret == 0)
		ret = batch_load(batch, COLUMN_SIDE_TYPE, err);
	return ret < 0 ? ret : batch_load_ips(batch, err);
}

static struct location locate(const struct measurer *measurer, uint64_t slot, uint64_t displacement)
{
	struct location location = measurer->slots.items[slot];

	location.offset += displacement;
	return location;
}

/* NULL if the first reading left it out. */
static const struct run_place *find_place(const struct measurer *measurer, struct location end,
					  uint64_t size)
{
	const struct place_key key = place_key_of(measurer->event, end, size);
	uint32_t number = key_table_find(&measurer->run->place_keys, &key);

	return number == KEY_NONE ? NULL : &measurer->run->places.items[number];
}

/* Other instructions may well take other times, so a match by line alone will not do. */
static float expected_cycles(const struct code_index *index, const struct code_part *part)
{
	const struct code_part *partner = part ? part_numbered(index, part->partner) : NULL;

	if (!partner || part->match == MATCH_LINE)
		return 0;
	return (float)((part->a[BASE] + part->a[NEW] + partner->a[BASE] + partner->a[NEW]) /
		       (part->b[BASE] + part->b[NEW] + partner->b[BASE] + partner->b[NEW]));
}

static struct arc_measures measure_arc(const struct measurer *measurer, const struct arc *arc)
{
	const struct node *nodes = measurer->batch->decoder.graph.nodes.items;
	struct location end = locate(measurer, nodes[arc->node].from_slot, nodes[arc->node].from);
	uint64_t flags = batch_get(measurer->batch, COLUMN_STYLE_FLAGS, arc->style);
	struct arc_measures measures = { .is_mispredicted = flags & PEBT_BRANCH_MISPREDICTED,
					 .has_prediction = flags & (PEBT_BRANCH_MISPREDICTED |
								    PEBT_BRANCH_PREDICTED) };
	const struct run_place *place = NULL;

	if (arc->source) {
		const struct node *before = &nodes[arc->source - 1];
		struct location start = locate(measurer, before->to_slot, before->to);

		if (!range_fault_of(start, end))
			place = find_place(measurer, end, end.offset - start.offset + 1);
	}
	if (place) {
		measures.ends_range = true;
		measures.instructions = (uint16_t)place->instructions;
		measures.units = (uint16_t)place->units;
		measures.expected_cycles = expected_cycles(
			measurer->index, part_numbered(measurer->index, place->part));
	} else {
		place = find_place(measurer, end, 0);
	}
	measures.subject = place ? place->subject : KEY_NONE;
	measures.total = place ? measurer->index->subjects.items[place->subject].total : KEY_NONE;
	return measures;
}

static bool measure_arcs(struct measurer *measurer, const struct pebt_event *event)
{
	const struct batch *batch = measurer->batch;
	const struct graph *graph = &batch->decoder.graph;
	struct artefact_rules rules = artefact_rules_of(event);

	if (!array_resize(&measurer->arcs, graph->arcs.count))
		return false;
	for (size_t row = 0; row < graph->arcs.count; row++)
		measurer->arcs.items[batch->walk.ranks.items[row]] =
			artefact_of(batch, graph, &graph->arcs.items[row], rules)
				? (struct arc_measures){ KEY_NONE }
				: measure_arc(measurer, &graph->arcs.items[row]);
	return true;
}

static struct stack_sums *sums_for(struct measurer *measurer, uint32_t subject)
{
	uint32_t *row = &measurer->touched_rows.items[subject];

	if (*row >= measurer->touched.count || measurer->touched.items[*row].subject != subject) {
		*row = (uint32_t)measurer->touched.count++;
		measurer->touched.items[*row] = (struct stack_sums){ subject };
	}
	return &measurer->touched.items[*row];
}

static void add_entry(struct stack_sums *sums, const struct arc_measures *arc, uint16_t cycles)
{
	bool is_timed = cycles && arc->expected_cycles > 0;

	sums->instructions += arc->instructions;
	sums->ranges += arc->ends_range;
	sums->mispredicts += arc->is_mispredicted;
	sums->predictions += arc->has_prediction;
	sums->cycles += is_timed ? cycles : 0;
	sums->expected_cycles += is_timed ? arc->expected_cycles : 0;
}

static void add_if(struct moments *sums, bool counts, double a, double b, double times)
{
	if (counts)
		moments_add(sums, a, b, times);
}

static void measure_stack(struct measurer *measurer, const struct stack *stack, double period)
{
	const struct graph_walk *walk = &measurer->batch->walk;
	double times = (double)stack->repeat, units = 0;

	measurer->touched.count = 0;
	for (size_t entry = stack->first; entry < stack->end; entry++) {
		const struct arc_measures *arc =
			&measurer->arcs.items[walk->entry_ranks.items[entry]];

		if (arc->subject == KEY_NONE)
			continue;
		add_entry(sums_for(measurer, arc->subject), arc,
			  batch_entry_cycles(measurer->batch, entry));
		add_entry(sums_for(measurer, arc->total), arc,
			  batch_entry_cycles(measurer->batch, entry));
		units += period * arc->units;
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

static bool add_latency(struct measurer *measurer, const struct run_place *place, double latency,
			double times)
{
	struct part_place block = measurer->index->parts.items[place->part - 1].place;
	uint32_t part = code_index_part(measurer->index, place->subject, METRIC_LATENCY, &block);

	if (part == KEY_NONE)
		return false;
	measurer->index->parts.items[part].a[measurer->run->side] += times * latency;
	measurer->index->parts.items[part].b[measurer->run->side] += times;
	return true;
}

static bool measure_ip(struct measurer *measurer, const struct stack *stack, double period)
{
	const struct batch *batch = measurer->batch;
	double times = (double)stack->repeat;
	double latency = batch_context(batch, COLUMN_CONTEXT_HAS, stack->row) & PEBT_HAS_LATENCY
				 ? (double)batch_get(batch, COLUMN_LATENCY, stack->row)
				 : 0;
	const struct place *ip = batch_ip(batch, stack->row);
	const struct run_place *place =
		ip ? find_place(measurer, locate(measurer, ip->slot, ip->displacement), 0) : NULL;
	const uint32_t subjects[] = {
		place ? measurer->index->subjects.items[place->subject].total
		      : measurer->events->items[measurer->event].whole_program,
		place ? place->subject : 0
	};

	moments_add(&measurer->run->events.items[measurer->event].weights, 0, period, times);
	for (size_t i = 0; i < (place ? 2U : !ip); i++) {
		struct moments *of = measurer->run->subjects.items[subjects[i]].of;

		moments_add(&of[METRIC_EVENTS], period, period, times);
		add_if(&of[METRIC_LATENCY], latency > 0, latency, 1, times);
	}
	return !place || !place->part || latency == 0 ||
	       add_latency(measurer, place, latency, times);
}

static bool measure_event(struct measurer *measurer, uint32_t event)
{
	const struct batch *batch = measurer->batch;
	struct run *run = measurer->run;
	uint32_t kind = identities_event_kind(&run->identities, batch->recording, event);
	bool ok = kind < run->event_numbers.count;
	bool is_counted = event_is_counted(batch->stored.recording.events[event]);

	measurer->event = ok ? run->event_numbers.items[kind] : 0;
	ok = ok && measure_arcs(measurer, batch->stored.recording.events[event]);
	for (struct stack stack = { 0 }; ok && stack_next(&stack, batch, event);) {
		double period = (double)stack.weight / (double)max_u64(stack.repeat, 1);

		if (!is_counted)
			measure_stack(measurer, &stack, period);
		if (!is_counted || batch_ip(batch, stack.row))
			ok = measure_ip(measurer, &stack, period);
	}
	return ok;
}

static bool measure_batch(struct measurer *measurer, const struct batch *batch)
{
	bool ok = array_resize(&measurer->slots, batch_rows(batch, TABLE_SLOTS) + 1);

	measurer->batch = batch;
	for (size_t row = 0; row < batch_rows(batch, TABLE_SIDEBAND); row++)
		measurer->run->throttles +=
			batch_get(batch, COLUMN_SIDE_TYPE, row) == PEBT_THROTTLE;
	for (size_t slot = 0; ok && slot < measurer->slots.count; slot++) {
		struct location *start = &measurer->slots.items[slot];

		*start = slot_start(batch, slot);
		if (slot)
			start->object =
				identities_object(&measurer->run->identities,
						  batch->object_numbers.items[start->object - 1]);
	}
	for (size_t i = 0; ok && i < batch->chosen->events.count; i++)
		ok = measure_event(measurer, (uint32_t)batch->chosen->events.items[i].event);
	return ok;
}

/* The numbers of the first reading hold for this one. */
static bool is_unchanged(const struct catalog *first, const struct catalog *second,
			 const struct batch *batch)
{
	return second->objects.count <= first->objects.count &&
	       batch->recording < first->recordings.count &&
	       batch->stored.recording.event_count <=
		       catalog_recording(first, batch->recording)->event_count;
}

/* Before any sample is measured, the subjects hold only what the first reading counted exactly. */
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
	static const struct scan_task task = { load };
	struct measurer measurer = { run, events, index };
	struct inputs again = inputs_again(run->inputs);
	struct scan_item item;
	int ret = array_extend(&run->subjects, index->subjects.count) &&
				  array_reset(&measurer.touched_rows, index->subjects.count) &&
				  array_reserve(&measurer.touched, PEBT_MAX_LIST + 2)
			  ? 0
			  : error_no_memory(err);

	add_up_exact_counts(run, index);
	again.settings.task = &task;
	again.settings.filter = run->inputs->settings.filter;
	while (ret == 0 && (ret = inputs_next(&again, &item, err)) > 0) {
		if (item.batch && !is_unchanged(&run->inputs->catalog, &again.catalog, item.batch))
			ret = error_set(err, PEBT_EIO, "%s: it has changed while it was read",
					run->name);
		else
			ret = !item.batch || measure_batch(&measurer, item.batch)
				      ? 0
				      : error_no_memory(err);
	}
	run->inputs->damaged |= again.damaged;
	inputs_close(&again);
	array_free(&measurer.slots);
	array_free(&measurer.arcs);
	array_free(&measurer.touched);
	array_free(&measurer.touched_rows);
	return ret;
}
