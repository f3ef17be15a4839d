/* SPDX-License-Identifier: MIT */
#include "analysis/loops/loops.h"
#include "base/error.h"
#include "compare/run.h"
#include "query/counts/branch_counting.h"

struct survey {
	struct run *run;
	event_list *events;
	struct code_index *index;
	struct builds *builds;
	struct branch_counts counts;
	struct symbolizer symbolizer;
	struct block_counts blocks;
	struct loops loops;
	u32_array loop_parts; /* by loop: its part, or else that of one around it; plus 1, or 0 */
	struct locator locator;
	bool failed;

	/* Set by visit(). */
	struct symbolized where;
	const struct known_function *function;
	uint32_t event, subject;
	uint32_t loop; /* see enter_block() */
};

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

static bool add_event(struct survey *survey, uint32_t kind)
{
	const struct pebt_event *event = identities_event(survey->counts.identities, kind);
	const struct kind_totals *totals = &survey->counts.kinds.items[kind];
	const struct kind_results *results = &survey->blocks.kinds.items[kind];
	event_list *events = survey->events;
	struct run *run = survey->run;
	uint32_t number = 0;

	while (number < events->count &&
	       (!count_the_same(events->items[number].event, event) ||
		(number < run->events.count && run->events.items[number].event)))
		number++;
	if (!array_extend(events, number + 1) || !array_extend(&run->events, number + 1) ||
	    !array_append(&run->event_numbers, number))
		return false;
	if (!events->items[number].runs++) {
		events->items[number].event = event;
		events->items[number].whole_program =
			code_index_subject(survey->index, number, NULL, NULL);
		events->items[number].left_out =
			code_index_subject(survey->index, number, NULL, "");
	}
	run->events.items[number] = (struct run_event){
		.event = event,
		.cpu = identities_cpu(survey->counts.identities, kind),
		.has_periods = totals->has_periods,
		.is_exact = event_is_counted(event) || (event_has_every_branch(event) &&
							totals->period_sum <= totals->samples),
		.executions_per_weight = results->executions_per_weight,
		.share_without_code = event_is_counted(event)
					      ? 0
					      : (double)results->observed /
							(double)max_u64(results->ranges.count, 1)
	};
	return events->items[number].whole_program != KEY_NONE &&
	       events->items[number].left_out != KEY_NONE;
}

/*
 * Makes an address's function the current one. False if the selection hides it, or memory has run
 * out.
 */
static bool visit(struct survey *survey, uint32_t kind, struct symbolized where)
{
	struct subject *subject;

	survey->where = where;
	survey->loop = 0;
	survey->event = survey->run->event_numbers.items[kind];
	survey->subject = KEY_NONE;
	if (survey->failed || !symbolizer_shows(&survey->symbolizer, &where, 1))
		return false;
	survey->function = locator_function(&survey->locator, &where);
	if (survey->function)
		survey->subject =
			code_index_subject(survey->index, survey->event, survey->function->object,
					   survey->function->name);
	survey->failed = !survey->function || survey->subject == KEY_NONE ||
			 !builds_add(survey->builds, survey->index, survey->subject,
				     survey->function, survey->run->side);
	if (survey->failed)
		return false;
	subject = &survey->index->subjects.items[survey->subject];
	subject->is_in_program = survey->function->is_in_program;
	subject->is_seen[survey->run->side] = true;
	return true;
}

/* After visit(), puts the parts that follow in the loop of an executed block, or of KEY_NONE. */
static void enter_block(struct survey *survey, uint32_t block)
{
	uint32_t loop = block == KEY_NONE ? KEY_NONE : survey->loops.innermost.items[block];

	survey->loop = loop == KEY_NONE ? 0 : survey->loop_parts.items[loop];
}

/* Gives the part's number plus 1, or 0. */
static uint32_t add_to_part(struct survey *survey, enum metric metric,
			    struct part_position position, double a, double b)
{
	uint32_t number =
		a > 0 || b > 0 ? code_index_part(survey->index, survey->subject, metric, &position)
			       : KEY_NONE;

	if (number == KEY_NONE) {
		survey->failed |= a > 0 || b > 0;
		return 0;
	}
	survey->index->parts.items[number].a[survey->run->side] += a;
	survey->index->parts.items[number].b[survey->run->side] += b;
	if (survey->loop)
		survey->index->parts.items[number].loop = survey->loop;
	return number + 1;
}

/*
 * An exact trace's ranges lie between its samples, so its totals are summed here, not in
 * run_measure().
 */
static void add_executions(struct survey *survey, enum metric metric, struct part_position position,
			   double weight)
{
	struct run *run = survey->run;
	const struct run_event *event = &run->events.items[survey->event];

	add_to_part(survey, metric, position, weight * event->executions_per_weight, 0);
	survey->failed |= !array_extend(&run->subjects, survey->index->subjects.count);
	if (event->is_exact && !survey->failed)
		moments_add(&run->subjects.items[survey->subject].of[metric], 1, 0, weight);
}

static struct attribution *add_attribution(struct survey *survey, struct location end,
					   uint64_t size)
{
	const struct attribution_key key = attribution_key_of(survey->event, end, size);
	struct run *run = survey->run;
	uint32_t number = key_table_add(&run->attribution_keys, &key);

	survey->failed |= number == KEY_NONE || !array_extend(&run->attributions, number + 1);
	if (survey->failed)
		return NULL;
	run->attributions.items[number].subject = survey->subject;
	return &run->attributions.items[number];
}

static bool is_counted(const struct survey *survey)
{
	return event_is_counted(survey->run->events.items[survey->event].event);
}

/* A loop is known by its header, and shown at the line of its latch. */
static void add_loops(struct survey *survey)
{
	array_each (loop, &survey->loops.all) {
		uint32_t around = loop->parent == KEY_NONE ? 0
							   : survey->loop_parts.items[loop->parent],
			 part = 0;
		struct symbolized latch = loop_source(&survey->loops, loop);
		double entries = (double)loop->entries.count;

		if (loop->entries.weight &&
		    visit(survey, loop->event_kind, symbolize_in(loop->graph->dso, loop->start))) {
			struct part_position header = position_of_block(survey->function,
									&survey->where),
					     position = position_ending_at(survey->function, &latch,
									   0);

			position.offset = header.offset;
			position.address = header.address;
			position.shape_key = header.shape_key;
			survey->loop = around;
			part = add_to_part(survey, LOOP_PARTS, position,
					   entries * (double)loop_trips(loop).weight /
						   (double)loop->entries.weight,
					   entries);
		}
		survey->loop_parts.items[loop - survey->loops.all.items] = part ? part : around;
	}
}

static void add_ips(struct survey *survey)
{
	const struct branch_table *table = &survey->counts.ips;

	for (size_t i = 0; i < table->tallies.count; i++) {
		struct branch ip = branch_table_branch(table, i);
		struct attribution *attribution;
		double weight = (double)table->tallies.items[i].tally.weight;
		struct part_position block;

		if (!visit(survey, ip.event_kind, symbolize(&survey->symbolizer, ip.from)) ||
		    !(attribution = add_attribution(survey, ip.from, 0)))
			continue;
		enter_block(survey,
			    block_counts_find(&survey->blocks, ip.event_kind,
					      location_space(ip.from), survey->where.address));
		block = position_of_block(survey->function, &survey->where);
		attribution->part = add_to_part(survey, METRIC_EVENTS, block, weight, 0);
		/*
		 * A counted event gives instructions directly, without the code that
		 * ranges need.
		 */
		if (is_counted(survey))
			add_executions(survey, METRIC_INSTRUCTIONS, block, weight);
	}
}

static void add_branches(struct survey *survey)
{
	const struct branch_table *table = &survey->counts.branches;

	for (size_t i = 0; i < table->tallies.count; i++) {
		const struct branch_tally *tally = &table->tallies.items[i];
		struct branch branch = branch_table_branch(table, i);
		struct part_position position;

		if (!visit(survey, branch.event_kind,
			   symbolize(&survey->symbolizer, branch.from)) ||
		    !add_attribution(survey, branch.from, 0))
			continue;
		enter_block(survey, survey->loops.roles.of.items[i].from);
		position = position_ending_at(survey->function, &survey->where, 0);
		add_executions(survey, METRIC_TAKEN_BRANCHES, position,
			       (double)(survey->run->events.items[survey->event].is_exact
						? tally->tally.weight
						: tally->ended));
		add_to_part(survey, METRIC_MISPREDICT_RATE, position,
			    (double)tally->tally.mispredicts, (double)tally->tally.predictions);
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

static void add_range(struct survey *survey, const struct counted_blocks *last, uint32_t sound)
{
	const struct counted_blocks counted = { .graph = last->graph,
						.event_kind = last->event_kind,
						.blocks =
							survey->blocks.sound.items[sound].blocks };
	const struct range *range = sound_range_of(&survey->blocks, sound);
	struct location end = branch_table_branch(&survey->counts.branches, range->branch).from;
	uint64_t size = end.offset - range->start;
	struct attribution *attribution;

	if (!visit(survey, last->event_kind, symbolize(&survey->symbolizer, end)) ||
	    !(attribution = add_attribution(survey, end, size + 1)))
		return;
	attribution->instructions = (uint32_t)counted_blocks_instructions(&counted);
	attribution->units = units_in(&counted, &survey->run->events.items[survey->event]);
	if (range->tally.timed)
		attribution->part =
			add_to_part(survey, METRIC_CYCLES,
				    position_ending_at(survey->function, &survey->where, size),
				    (double)range->tally.cycles, (double)range->tally.timed);
}

static void add_blocks(struct survey *survey)
{
	array_each (block, &survey->blocks.blocks) {
		if (visit(survey, block->event_kind,
			  symbolize_in(block->graph->dso, counted_blocks_span(block).address)) &&
		    !is_counted(survey)) {
			enter_block(survey, (uint32_t)(block - survey->blocks.blocks.items));
			add_executions(survey, METRIC_INSTRUCTIONS,
				       position_of_block(survey->function, &survey->where),
				       (double)block->weight *
					       (double)counted_blocks_instructions(block));
		}
		for (uint32_t exit = 0; exit < block->exit_count; exit++)
			add_range(survey, block, block->first_exit + exit);
	}
}

static bool name_program(struct survey *survey)
{
	const struct catalog *catalog = survey->symbolizer.catalog;
	const struct branch_table *table = &survey->counts.ips;
	u64_array samples = { 0 };
	uint32_t best = 0;
	bool ok = array_reset(&samples, catalog->objects.count + 1);

	for (size_t i = 0; ok && i < table->tallies.count; i++)
		samples.items[branch_table_branch(table, i).from.object] +=
			table->tallies.items[i].tally.count;
	for (uint32_t object = 1; ok && object <= catalog->objects.count; object++)
		if (path_is_program(catalog_object(catalog, object)->path) &&
		    samples.items[object] > (best ? samples.items[best] : 0))
			best = object;
	survey->run->program_samples = best ? samples.items[best] : 0;
	array_free(&samples);
	if (!ok || !best)
		return ok;
	survey->function = locator_function(
		&survey->locator,
		&(struct symbolized){ .object = catalog_object(catalog, best)->path });
	return survey->function && (survey->run->program = string_table_intern(
					    &survey->index->names, survey->function->object));
}

static bool attribute_counts(struct survey *survey)
{
	if (!block_counts_make(&survey->blocks) || !loops_find(&survey->loops, &survey->blocks) ||
	    !array_reset(&survey->loop_parts, survey->loops.all.count))
		return false;
	for (uint32_t kind = 0; kind < survey->counts.kinds.count; kind++)
		if (!add_event(survey, kind))
			return false;
	add_loops(survey);
	add_ips(survey);
	add_branches(survey);
	add_blocks(survey);
	return !survey->failed && name_program(survey) && !symbolizer_failed(&survey->symbolizer);
}

int run_survey(struct run *run, event_list *events, struct code_index *index, struct builds *builds,
	       const renaming_list *renamings, struct pebt_error *err)
{
	struct survey survey = {
		.run = run,
		.events = events,
		.index = index,
		.builds = builds,
		.counts = { .options = { .with_ranges = true, .with_ips = true },
			    .identities = &run->identities },
		.symbolizer = { .catalog = &run->inputs->catalog,
				.search = run->search,
				.notes = run->inputs->notes,
				.selection = run->shown },
		.blocks = { .counts = &survey.counts, .symbolizer = &survey.symbolizer },
		.locator = { .symbolizer = &survey.symbolizer, .renamings = renamings }
	};
	int ret = inputs_spool(run->inputs, err);

	run->identities.catalog = &run->inputs->catalog;
	if (ret == 0)
		ret = branch_counting_run(&survey.counts, run->inputs, err);
	if (ret == 0 && !attribute_counts(&survey))
		ret = error_no_memory(err);
	run->samples = survey.counts.samples;
	run->lost = survey.counts.lost;
	locator_free(&survey.locator);
	array_free(&survey.loop_parts);
	loops_free(&survey.loops);
	block_counts_free(&survey.blocks);
	symbolizer_free(&survey.symbolizer);
	branch_counts_free(&survey.counts);
	return ret;
}
