/* SPDX-License-Identifier: MIT */

#include "compare/steps.h"
#include "query/naming/source_frames.h"

static bool is_same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

/* Compares events by name where possible, since the encoding of one name differs between CPUs. */
static bool count_the_same(const struct pebt_event *a, const struct pebt_event *b)
{
	const char *generic = generic_event_name(a->type, a->config);

	if (a->privilege != b->privilege || !is_same_text(a->core_type, b->core_type))
		return false;
	if (generic)
		return generic == generic_event_name(b->type, b->config);
	if (a->name && is_same_text(a->name, b->name))
		return true;
	/* An event of unknown type is known by its name, or by having none. */
	return (a->type != PEBT_EVENT_TYPE_UNKNOWN || (!a->name && !b->name)) &&
	       a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
	       a->config2 == b->config2;
}

static bool take_results_of_blocks(struct run_code *code, uint32_t kind, struct run_event *event)
{
	const struct kind_results *results;

	code->blocks = program_blocks(code->run->query);
	if (!code->blocks)
		return false;
	results = &code->blocks->kinds.items[kind];
	event->executions_per_weight = results->executions_per_weight;
	event->share_without_code =
		(double)results->observed / (double)max_u64(results->ranges.count, 1);
	return true;
}

static bool add_event(struct run_code *code, uint32_t kind)
{
	const struct pebt_event *event = identities_event(code->counts->identities, kind);
	const struct kind_totals *totals = &code->counts->kinds.items[kind];
	event_list *events = &code->comparison->events;
	struct run *run = code->run;
	uint32_t number = 0;

	while (number < events->count &&
	       (!count_the_same(events->items[number].event, event) ||
		(number < run->events.count && run->events.items[number].event)))
		number++;
	if (!array_extend(events, number + 1) || !array_extend(&run->events, number + 1))
		return false;
	run->event_numbers.items[kind] = number;
	if (!events->items[number].runs++) {
		events->items[number].event = event;
		events->items[number].whole_program =
			code_index_subject(code->index, number, NULL, NULL);
		events->items[number].left_out = code_index_subject(code->index, number, NULL, "");
	}
	run->events.items[number] =
		(struct run_event){ .event = event,
				    .cpu = identities_cpu(code->counts->identities, kind),
				    .has_periods = totals->has_periods,
				    .is_exact = event_is_counted(event) ||
						(event_has_every_branch(event) &&
						 totals->period_sum <= totals->samples),
				    .executions_per_weight = 1 };
	return (event_is_counted(event) ||
		take_results_of_blocks(code, kind, &run->events.items[number])) &&
	       events->items[number].whole_program != KEY_NONE &&
	       events->items[number].left_out != KEY_NONE;
}

/*
 * An exact trace's ranges lie between its samples, so its totals are summed here, not in
 * measure_runs().
 */
static void add_executions(struct run_code *code, enum metric metric, double weight)
{
	struct run *run = code->run;

	code->failed |= !array_extend(&run->subjects, code->index->subjects.count);
	if (run->events.items[code->event].is_exact && !code->failed)
		moments_add(&run->subjects.items[code->subject].of[metric], 1, 0, weight);
}

static void attribute(struct run_code *code, struct attribution_key key,
		      struct attribution attribution)
{
	attribution.subject = code->subject;
	code->failed |= !attributions_add(&code->run->events.items[code->event].attributions, key,
					  attribution);
}

static void weigh_source(struct run_code *code, double weight)
{
	struct source_origin origin = symbolize_origin(code->symbolizer, &code->where);
	struct subject *subject = &code->index->subjects.items[code->subject];
	enum side side = code->run->side;

	subject->has_lines[side] |= origin.line.file != NULL;
	subject->has_own_entry[side] |= code->function->starts_in_own_source;
	subject->own_balance[side] += origin.own_line.file ? weight : -weight;
}

/* True counts need no code, no parts until something has changed, and no second pass. */
static void add_count(struct run_code *code, enum metric metric, double weight)
{
	code->failed |= !array_extend(&code->run->subjects, code->index->subjects.count);
	if (code->failed)
		return;
	if (metric_is_cost(metric)) {
		code->run->subjects.items[code->subject].costs[metric - FIRST_COST] += weight;
		return;
	}
	add_executions(code, METRIC_EVENTS, weight);
	add_executions(code, METRIC_INSTRUCTIONS, weight);
	weigh_source(code, weight);
}

static void add_ips(struct run_code *code)
{
	const struct branch_table *table = &code->counts->ips;

	for (size_t i = 0; i < branch_table_count(table); i++) {
		struct branch ip = branch_table_branch(table, i);
		enum metric counted = run_metric_of(code->run, ip.event_kind);
		struct attribution attribution = { 0 };
		double weight = (double)branch_table_tally(table, i).weight;
		bool is_shown =
			run_code_visit(code, ip.event_kind, symbolize(code->symbolizer, ip.from));

		if (counted == METRIC_INSTRUCTIONS && code->event != KEY_NONE)
			moments_add(&code->run->events.items[code->event].weights, 0, 1, weight);
		if (!is_shown)
			continue;
		if (counted != METRIC_COUNT) {
			add_count(code, counted, weight);
			continue;
		}
		if (weight > 0)
			attribution.part = run_code_add_to_part(
				code, METRIC_EVENTS,
				position_of_block(code->function, &code->where), weight, 0);
		attribute(code, attribution_key_of(ip.from, 0), attribution);
	}
}

static void add_branches(struct run_code *code)
{
	const struct branch_table *table = &code->counts->branches;

	for (size_t i = 0; i < branch_table_count(table); i++) {
		const struct branch_tally tally = branch_table_sums(table, i);
		struct branch branch = branch_table_branch(table, i);

		if (!run_code_visit(code, branch.event_kind,
				    symbolize(code->symbolizer, branch.from)))
			continue;
		if (!event_is_counted(run_code_event(code)->event))
			attribute(code, attribution_key_of(branch.from, 0),
				  (struct attribution){ 0 });
		add_executions(code, METRIC_TAKEN_BRANCHES, run_code_taken(code, &tally));
	}
}

static uint32_t units_in(const struct counted_blocks *counted, const struct run_event *event)
{
	enum event_unit unit = event_unit_of(event->event, event->cpu);
	uint32_t branches = 0;

	for (uint32_t block = counted->blocks.first; block <= counted->blocks.last; block++)
		branches += counted->graph->blocks.items[block].may_branch;
	return unit == UNIT_INSTRUCTIONS ? (uint32_t)counted_blocks_instructions(counted)
	       : unit == UNIT_BRANCHES   ? branches
					 : 1;
}

static void add_range(struct run_code *code, const struct counted_blocks *last, uint32_t sound)
{
	const struct counted_blocks counted = { .graph = last->graph,
						.event_kind = last->event_kind,
						.blocks = code->blocks->sound.items[sound].blocks };
	const struct range range = sound_range_of(code->blocks, sound);
	struct location end = branch_table_branch(&code->counts->branches, range.branch).from;
	uint64_t size = end.offset - range.start;
	struct attribution attribution = { 0 };

	if (!run_code_visit(code, last->event_kind,
			    symbolize_in(last->graph->dso, block_last_address(block_of(last)))))
		return;
	attribution.instructions = (uint16_t)counted_blocks_instructions(&counted);
	attribution.units = (uint16_t)units_in(&counted, run_code_event(code));
	if (range.tally.timed)
		attribution.part = run_code_add_to_part(
			code, METRIC_CYCLES, position_ending_at(code->function, &code->where, size),
			(double)range.tally.cycles, (double)range.tally.timed);
	attribute(code, attribution_key_of(end, size + 1), attribution);
}

static void add_blocks(struct run_code *code)
{
	array_each (block, &code->blocks->blocks) {
		if (run_metric_of(code->run, block->event_kind) != METRIC_COUNT)
			continue;
		if (run_code_visit(
			    code, block->event_kind,
			    symbolize_in(block->graph->dso, counted_blocks_span(block).address)))
			add_executions(code, METRIC_INSTRUCTIONS,
				       (double)block->weight *
					       (double)counted_blocks_instructions(block));
		for (uint32_t exit = 0; exit < block->exit_count; exit++)
			add_range(code, block, block->first_exit + exit);
	}
}

static bool name_program(struct run_code *code)
{
	const struct catalog *catalog = code->symbolizer->catalog;
	const struct branch_table *table = &code->counts->ips;
	u64_array samples = { 0 };
	uint32_t best = 0;
	bool ok = array_reset(&samples, catalog->objects.count + 1);

	for (size_t i = 0; ok && i < branch_table_count(table); i++)
		samples.items[branch_table_branch(table, i).from.object] +=
			branch_table_tally(table, i).count;
	for (uint32_t object = 1; ok && object <= catalog->objects.count; object++)
		if (path_is_program(catalog_object(catalog, object)->path) &&
		    samples.items[object] > (best ? samples.items[best] : 0))
			best = object;
	code->run->program_samples = best ? samples.items[best] : 0;
	array_free(&samples);
	if (!ok || !best)
		return ok;
	code->function = locator_function(
		&code->comparison->locators[code->run->side],
		&(struct symbolized){ .object = catalog_object(catalog, best)->path });
	return code->function && (code->run->program = string_table_intern(&code->index->names,
									   code->function->object));
}

/* METRIC_COUNT if it has no exact counts, or those of a cost that this version does not know. */
static enum metric metric_counted_by(const struct pebt_event *event)
{
	for (enum metric metric = FIRST_COST; event_is_cost(event) && metric_is_cost(metric);
	     metric++)
		if (strcmp(event_label(event), metric_name(metric)) == 0)
			return metric;
	return event_is_counted(event) && !event_is_cost(event) ? METRIC_INSTRUCTIONS
								: METRIC_COUNT;
}

/* The costs of an exact run are more metrics of its instructions, and no events of their own. A
 * model's samples would only repeat them. */
static bool add_events(struct run_code *code)
{
	struct run *run = code->run;
	size_t count = code->counts->kinds.count;

	run->counted_kind = KEY_NONE;
	if (!array_resize(&run->event_numbers, count) || !array_resize(&run->kind_metrics, count))
		return false;
	for (uint32_t kind = 0; kind < count; kind++) {
		const struct pebt_event *event = pebt_query_event(run->query, kind);
		enum metric metric = metric_counted_by(event);

		run->event_numbers.items[kind] = KEY_NONE;
		run->kind_metrics.items[kind] = metric;
		if (code->counts->kinds.items[kind].samples)
			run->counted_metrics |= 1U << metric;
		if (!code->counts->kinds.items[kind].samples || event_has_only_contexts(event) ||
		    event_is_cost(event) || event->model)
			continue;
		if (!add_event(code, kind))
			return false;
		if (metric == METRIC_INSTRUCTIONS)
			run->counted_kind = kind;
	}
	for (uint32_t kind = 0; run->counted_kind != KEY_NONE && kind < count; kind++)
		if (metric_is_cost(run_metric_of(run, kind)))
			run->event_numbers.items[kind] =
				run->event_numbers.items[run->counted_kind];
	return true;
}

bool run_survey(struct comparison *comparison, struct run *run)
{
	struct run_code code = run_code_of(comparison, run);
	bool ok = add_events(&code);

	if (ok) {
		add_ips(&code);
		add_branches(&code);
		if (code.blocks)
			add_blocks(&code);
		ok = !code.failed && name_program(&code);
	}
	return run_code_close(&code) && ok;
}

bool run_survey_ahead(struct comparison *comparison, enum side side)
{
	const struct catalog *catalog = query_catalog(comparison->queries[side]);
	struct pebt_query *first =
		catalog->recordings.count ? query_recording(comparison->queries[side], 0) : NULL;
	struct symbolizer *symbolizer = query_symbolizer(comparison->queries[side]);
	const struct block_counts *blocks;

	if (!first || !query_samples(first) || recording_has_counts(catalog_recording(catalog, 0)))
		return true;
	blocks = program_blocks(first);
	if (!blocks)
		return false;
	array_each (block, &blocks->blocks) {
		const struct symbolized where =
			symbolize_in(block->graph->dso, counted_blocks_span(block).address);

		if (symbolizer_shows(symbolizer, &where, 1) &&
		    !locator_function(&comparison->locators[side], &where))
			return false;
	}
	return true;
}
