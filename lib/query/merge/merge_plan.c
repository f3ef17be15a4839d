/* SPDX-License-Identifier: MIT */
#include "query/merge/merge_plan.h"

#include "base/error.h"
#include "query/pass/pass.h"

struct planner {
	struct merge_plan *plan;
	struct inputs *inputs;
	struct key_table parts;
	u64_array breaks;                          /* by part: inputs->breaks at its last chunk */
	size_t input, first_part, first_recording; /* of the current input */
	uint64_t first_break;
	size_t recordings; /* how many the catalog had after the last chunk */
};

static bool add_chunk(struct planner *planner, const struct scan_item *item)
{
	const struct batch *batch = item->batch;
	struct merge_plan *plan = planner->plan;
	uint64_t key = pack_pair(batch->recording, (uint32_t)planner->input),
		 breaks = planner->inputs->breaks;
	uint32_t number = key_table_add_words(&planner->parts, &key, 1);
	struct part *part;

	if (number == KEY_NONE || !array_extend(&plan->parts, number + 1) ||
	    !array_extend(&planner->breaks, number + 1))
		return false;
	part = &plan->parts.items[number];
	part->recording = batch->recording;
	part->input = part->rank = (uint32_t)planner->input;
	for (size_t row = 0; row < batch->objects.count; row++) {
		uint32_t *owner = &plan->object_recordings.items[batch->object_numbers.items[row]];

		*owner = *owner ? *owner : batch->recording + 1;
	}
	part->records += batch->summary.samples + batch->summary.sideband;
	plan->samples.items[batch->recording].selected += batch->chosen->samples;
	part->memory = max_u64(part->memory, batch_decoded_size(batch));
	if (batch->chosen->samples) {
		uint64_t first = batch->chosen->timed_samples < batch->chosen->samples
					 ? 0
					 : batch->chosen->first_time;

		part->first_time = part->has_samples ? min_u64(part->first_time, first) : first;
		part->last_time = max_u64(part->last_time, batch->chosen->last_time);
		part->lateness = max_u64(part->lateness, part->last_time - first);
		part->has_samples = true;
	}
	if (!array_append(&part->chunks,
			  ((struct chunk_position){
				  .offset = item->offset,
				  .follows_damage = part->chunks.count &&
						    planner->breaks.items[number] != breaks })))
		return false;
	planner->breaks.items[number] = breaks;
	return true;
}

static void use(struct merge_plan *plan, const struct pebt_mapping *mapping, bool *has_kernel)
{
	if (!mapping)
		return;
	plan->is_object_used.items[mapping->object] = true;
	*has_kernel |= (mapping->flags & PEBT_MAPPING_KERNEL) != 0;
}

static bool add_needs(struct merge_plan *plan, const struct scan_item *item)
{
	const struct batch *batch = item->batch;
	bool *has_kernel = &plan->has_kernel.items[batch->recording];
	struct pebt_record record;

	plan->has_samples.items[batch->recording] |= batch->chosen->samples > 0;
	plan->has_pids.items[batch->recording] |= batch->chosen->pids.count > 0;
	for (size_t i = 0; i < batch->chosen->pids.count; i++) {
		uint64_t key = pack_pair(batch->recording, (uint32_t)batch->chosen->pids.items[i]);

		if (key_table_add_words(&plan->pids, &key, 1) == KEY_NONE)
			return false;
	}
	while (records_next(item->records, &record)) {
		const struct pebt_sample *sample = record.sample;

		if (!sample)
			continue;
		*has_kernel |= sample->privilege == PEBT_PRIVILEGE_KERNEL;
		use(plan, sample->ip_mapping, has_kernel);
		use(plan, sample->data_mapping, has_kernel);
		for (size_t i = 0; i < sample->branch_count; i++) {
			use(plan, sample->branches[i].from_mapping, has_kernel);
			use(plan, sample->branches[i].to_mapping, has_kernel);
		}
		for (size_t i = 0; i < sample->frame_count; i++)
			use(plan, sample->frames[i].mapping, has_kernel);
	}
	return true;
}

static bool make_room(struct merge_plan *plan, const struct catalog *catalog)
{
	size_t recordings = catalog->recordings.count;

	return array_extend(&plan->is_object_used, catalog->objects.count + 1) &&
	       array_extend(&plan->is_damaged, recordings) &&
	       array_extend(&plan->samples, recordings) &&
	       array_extend(&plan->has_samples, recordings) &&
	       array_extend(&plan->has_kernel, recordings) &&
	       array_extend(&plan->has_pids, recordings) &&
	       array_extend(&plan->object_recordings, catalog->objects.count + 1);
}

/* Lost chunks cannot be traced to a recording, so all the input's recordings count as damaged. */
static void end_input(struct planner *planner, uint64_t breaks)
{
	struct merge_plan *plan = planner->plan;

	for (size_t i = planner->first_part;
	     breaks != planner->first_break && i < plan->parts.count; i++)
		plan->is_damaged.items[plan->parts.items[i].recording] = true;
	for (size_t i = planner->first_recording;
	     breaks != planner->first_break && i < planner->recordings; i++)
		plan->is_damaged.items[i] = true;
	planner->first_part = plan->parts.count;
	planner->first_recording = planner->recordings;
	planner->first_break = breaks;
}

static int compare_parts(const void *first, const void *second)
{
	const struct part *a = first, *b = second;

	if (a->recording != b->recording)
		return compare_u64(a->recording, b->recording);
	return a->first_time != b->first_time ? compare_u64(a->first_time, b->first_time)
					      : compare_u64(a->input, b->input);
}

static int take_chunk(void *context, const struct scan_item *item, struct pebt_error *err)
{
	struct planner *planner = context;
	const struct inputs *inputs = planner->inputs;

	if (!make_room(planner->plan, &inputs->catalog))
		return error_no_memory(err);
	if (planner->input != inputs->opened - 1)
		end_input(planner, inputs->breaks_before);
	planner->input = inputs->opened - 1;
	planner->recordings = inputs->catalog.recordings.count;
	return !item->batch || (add_chunk(planner, item) &&
				(!inputs->settings.filter || add_needs(planner->plan, item)))
		       ? 0
		       : error_no_memory(err);
}

int merge_plan_make(struct merge_plan *plan, struct inputs *inputs, struct pebt_error *err)
{
	struct planner planner = { .plan = plan, .inputs = inputs };
	const struct pass pass = {
		.decoding.records = inputs->settings.filter ? RECORDS_WHOLE : RECORDS_NONE,
		.decoding.parts = inputs->keeps_evidence ? BATCH_BRANCHES_UNLESS_IDENTIFIED : 0,
		.take = take_chunk,
		.context = &planner
	};
	int ret;

	inputs->settings.needs_sideband = true;
	ret = pass_run(inputs, &pass, err);
	if (ret == 0 && !make_room(plan, &inputs->catalog))
		ret = error_no_memory(err);
	if (ret == 0)
		end_input(&planner, inputs->breaks);
	for (size_t i = 0; ret == 0 && i < plan->samples.count; i++)
		plan->samples.items[i].recorded =
			saturating_add(inputs->catalog.recordings.items[i].samples_read,
				       inputs->catalog.recordings.items[i].samples_cut);
	array_sort(&plan->parts, compare_parts);
	key_table_free(&planner.parts);
	array_free(&planner.breaks);
	return ret;
}

void merge_plan_free(struct merge_plan *plan)
{
	for (size_t i = 0; i < plan->parts.count; i++)
		array_free(&plan->parts.items[i].chunks);
	array_free(&plan->parts);
	array_free(&plan->is_damaged);
	array_free(&plan->samples);
	key_table_free(&plan->pids);
	array_free(&plan->is_object_used);
	array_free(&plan->has_samples);
	array_free(&plan->has_pids);
	array_free(&plan->has_kernel);
	array_free(&plan->object_recordings);
}
