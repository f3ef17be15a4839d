/* SPDX-License-Identifier: MIT */
#include "compare/trace_runs.h"
#include "base/error.h"
#include "query/pass/pass.h"

/* A trace's inputs, as if they held one of its recordings alone. */
struct recording_inputs {
	struct inputs inputs;
	struct scan_filter filter;
	const struct scan_filter *selection; /* may be NULL */
	uint8_t id[PEBT_RECORDING_ID_SIZE];
};

static bool wants_recording(const void *context, const uint8_t *id)
{
	return memcmp(id, ((const struct recording_inputs *)context)->id, PEBT_RECORDING_ID_SIZE) ==
	       0;
}

static bool may_keep(const void *context, const struct summary *summary,
		     const struct pebt_recording *recording)
{
	const struct scan_filter *selection = ((const struct recording_inputs *)context)->selection;

	return !selection || selection->may_keep(selection->context, summary, recording);
}

static int narrow(const void *context, struct batch *batch, uint32_t trace, struct pebt_error *err)
{
	const struct scan_filter *selection = ((const struct recording_inputs *)context)->selection;

	return selection ? selection->narrow(selection->context, batch, trace, err) : 0;
}

static bool narrow_run(struct run *run, const uint8_t *id, uint32_t number, struct arena *arena)
{
	struct recording_inputs *one = arena_alloc(arena, sizeof(*one));

	if (!one)
		return false;
	*one = (struct recording_inputs){ .inputs = inputs_again(run->inputs),
					  .filter = { .wants_recording = wants_recording,
						      .may_keep = may_keep,
						      .narrow = narrow,
						      .context = one },
					  .selection = run->inputs->settings.filter };
	memcpy(one->id, id, sizeof(one->id));
	one->inputs.settings.filter = &one->filter;
	one->inputs.notes = number ? NULL : run->inputs->notes;
	run->inputs = &one->inputs;
	run->name = arena_printf(arena, "%s#%u", run->name, (unsigned)number);
	run->is_one_of_several = true;
	return run->name;
}

/*
 * Refuses a recording that is given twice on one side, which would understate the
 * spread of runs.
 */
static int check_distinct(struct comparison *comparison, const struct run *run, const uint8_t *id,
			  struct pebt_error *err)
{
	uint64_t key[1 + PEBT_RECORDING_ID_SIZE / sizeof(uint64_t)] = { run->side };
	uint32_t known = comparison->run_ids.count, number;

	memcpy(&key[1], id, PEBT_RECORDING_ID_SIZE);
	number = key_table_add(&comparison->run_ids, &key);
	if (number == KEY_NONE)
		return error_no_memory(err);
	if (number < known)
		return error_set(err, PEBT_EINVAL,
				 "%s is the same run as an earlier trace on its side; `pebt merge` "
				 "joins the parts of one",
				 run->name);
	return 0;
}

static int add_run(struct comparison *comparison, struct run run, const struct catalog *catalog,
		   uint32_t number, struct pebt_error *err)
{
	const struct scan_filter *selection = run.inputs->settings.filter;
	const uint8_t *id = catalog_recording(catalog, number)->id;
	int ret;

	if (catalog->recordings.count > 1) {
		if (selection && !selection->wants_recording(selection->context, id))
			return 0;
		if (!narrow_run(&run, id, number, &comparison->arena))
			return error_no_memory(err);
	}
	ret = check_distinct(comparison, &run, id, err);
	return ret < 0 || array_append(&comparison->runs, run) ? ret : error_no_memory(err);
}

int comparison_add_runs(struct comparison *comparison, struct run trace, struct pebt_error *err)
{
	size_t before = comparison->runs.count;
	struct inputs outline;
	int ret = pass_outline(trace.inputs, &outline, err);

	for (uint32_t number = 0; ret == 0 && number < outline.catalog.recordings.count; number++)
		ret = add_run(comparison, trace, &outline.catalog, number, err);
	trace.inputs->damaged |= outline.damaged;
	inputs_close(&outline);
	/* Add an empty run, so that the comparison reports that the trace has no samples. */
	if (ret == 0 && comparison->runs.count == before && !array_append(&comparison->runs, trace))
		return error_no_memory(err);
	return ret;
}
