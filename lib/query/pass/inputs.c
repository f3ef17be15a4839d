/* SPDX-License-Identifier: MIT */
#include "query/pass/inputs.h"

#include "base/error.h"
#include "import/import.h"

static const struct spooled_input *spooled(const struct inputs *inputs, size_t index)
{
	const struct spooled_input *copy =
		inputs->copies ? &inputs->copies->inputs.items[index] : NULL;

	return copy && copy->name ? copy : NULL;
}

/* An input that is not a trace is imported by another thread while it is read. */
static int open_as_trace(const struct inputs *inputs, size_t index, struct input *input,
			 struct converter **converter, struct pebt_error *err)
{
	const struct spooled_input *copy = spooled(inputs, index);
	bool is_trace;
	int ret;

	if (copy)
		return input_open_part(input, inputs->copies->spool.fd, copy->offset, copy->size,
				       copy->name, err);
	ret = import_open(input, inputs->paths[index], &is_trace, err);
	if (ret == 0 && !is_trace)
		ret = converter_start(input, inputs->settings.threads,
				      inputs->copies ? KEEP_WHOLE_STACKS
						     : inputs->settings.decoding.keeping,
				      inputs->search, inputs->import_notes, converter, err);
	return ret;
}

int inputs_open_one(const struct inputs *inputs, size_t index, struct input *input,
		    struct pebt_error *err)
{
	return spooled(inputs, index) ? open_as_trace(inputs, index, input, NULL, err)
				      : input_open(input, inputs->paths[index], err);
}

static int copy_to_spool(struct input_copies *copies, struct input *input,
			 struct spooled_input *copy, struct pebt_error *err)
{
	struct output output = { 0 };
	struct cursor bytes;
	int ret = spool_append(&copies->spool, &output, err);

	copy->offset = output.offset;
	while (ret == 0 && (ret = input_peek(input, 1, &bytes, err)) == 0 && bytes.size) {
		ret = output_write(&output, bytes.data, bytes.size, err);
		input_consume(input, bytes.size);
	}
	copy->size = output.offset - copy->offset;
	copy->name = arena_string(&copies->names, input->name);
	output_close(&output);
	return ret == 0 && !copy->name ? error_no_memory(err) : ret;
}

static int spool_one(struct inputs *inputs, size_t index, struct pebt_error *err)
{
	struct spooled_input *copy = &inputs->copies->inputs.items[index];
	struct converter *converter = NULL;
	struct input input;
	int ret = open_as_trace(inputs, index, &input, &converter, err);

	if (ret < 0)
		return ret;
	copy->was_imported = converter;
	if (!input.seekable || !input.owns_fd)
		ret = copy_to_spool(inputs->copies, &input, copy, err);
	input_close(&input);
	if (converter) {
		int result = converter_finish(converter, ret < 0 ? NULL : err);

		ret = ret < 0 ? ret : result;
	}
	return ret;
}

static bool make_copies(struct inputs *inputs)
{
	inputs->copies = calloc(1, sizeof(*inputs->copies));
	inputs->owns_copies = inputs->copies;
	return inputs->copies && array_reset(&inputs->copies->inputs, inputs->path_count);
}

int inputs_begin_made(struct inputs *inputs, struct output *output, struct pebt_error *err)
{
	if (!make_copies(inputs))
		return error_no_memory(err);
	*inputs->copies->inputs.items =
		(struct spooled_input){ .name = *inputs->paths, .offset = 0, .size = INT64_MAX };
	return spool_append(&inputs->copies->spool, output, err);
}

int inputs_spool(struct inputs *inputs, struct pebt_error *err)
{
	int ret = 0;

	if (inputs->copies)
		return 0;
	if (!make_copies(inputs))
		return error_no_memory(err);
	for (size_t i = 0; i < inputs->path_count && ret == 0; i++)
		ret = spool_one(inputs, i, err);
	return ret;
}

struct inputs inputs_again(const struct inputs *original)
{
	return (struct inputs){ .paths = original->paths,
				.path_count = original->path_count,
				.settings = { .threads = original->settings.threads },
				.copies = original->copies };
}

void inputs_rewind(struct inputs *inputs)
{
	inputs->opened = inputs->first;
	inputs->is_rereading = true;
	inputs->known_additions = inputs->catalog.additions;
	inputs->settings.skips_contents = true;
	inputs->settings.needs_every_chunk = false;
	if (inputs->tally.is_broken)
		inputs->notes = NULL;
}

/* Lost chunks cannot be traced to a recording, so damage counts for all those of its input. */
bool inputs_have_lost(const struct inputs *inputs, uint32_t recording)
{
	const struct catalog_recording *entry = &inputs->catalog.recordings.items[recording];

	return inputs->copies->inputs.items[entry->first_trace].is_broken ||
	       entry->stored->recording.flags & PEBT_RECORDING_PARTIAL;
}

bool inputs_are_foreign(const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->path_count; i++)
		if (!inputs->copies->inputs.items[i].was_imported)
			return false;
	return true;
}

static bool current_was_imported(const struct inputs *inputs)
{
	const struct spooled_input *copy = spooled(inputs, inputs->opened - 1);

	return inputs->converter || (copy && copy->was_imported);
}

static int open_next(struct inputs *inputs, struct pebt_error *err)
{
	size_t index = inputs->opened++;
	struct input input;
	int ret = open_as_trace(inputs, index, &input, &inputs->converter, err);
	struct scan_settings settings = inputs->settings;

	/* One thread keeps up with an import, and more would only hold more chunks. */
	settings.threads = inputs->converter ? 1 : settings.threads;
	inputs->breaks_before = inputs->breaks;
	inputs->catalog.file_time = file_time_of(inputs->paths[index]);
	inputs->catalog.is_importing = current_was_imported(inputs);
	return ret != 0 ? ret
			: scan_open(&input, &inputs->catalog, (uint32_t)index, &settings,
				    &inputs->scan, err);
}

/* Gives the result of the import, if there was one. */
static int close_current(struct inputs *inputs, struct pebt_error *err)
{
	struct converter *converter = inputs->converter;

	scan_close(inputs->scan);
	inputs->scan = NULL;
	inputs->converter = NULL;
	return converter ? converter_finish(converter, err) : 0;
}

static void add_tally(struct scan_tally *sum, struct scan_tally more)
{
	if (!sum->version.major || more.version.minor > sum->version.minor)
		sum->version = more.version;
	sum->bytes += more.bytes;
	sum->chunks += more.chunks;
	sum->unknown_chunks += more.unknown_chunks;
	sum->lost_bytes += more.lost_bytes;
	sum->lost_samples = saturating_add(sum->lost_samples, more.lost_samples);
	sum->is_cut |= more.is_cut;
}

/* A trace that is whole may still have been made from a file that was not. */
static void check_partial(struct inputs *inputs, bool was_imported)
{
	uint32_t flags = inputs->catalog.flags_met;

	inputs->catalog.flags_met = 0;
	inputs->damaged |= (flags & PEBT_RECORDING_PARTIAL) != 0;
	if (flags & (PEBT_RECORDING_PARTIAL | PEBT_RECORDING_RECOVERED) && !was_imported)
		note(inputs->notes,
		     "%s: it was made from a recording that was cut short or damaged%s",
		     inputs->paths[inputs->opened - 1],
		     flags & PEBT_RECORDING_PARTIAL ? "" : "; `pebt info` says what was lost");
}

static int finish_current(struct inputs *inputs, struct pebt_error *err)
{
	bool was_imported = current_was_imported(inputs);
	int ret;

	inputs->gaps++;
	if (inputs->is_rereading)
		return close_current(inputs, err);
	if (!was_imported)
		add_tally(&inputs->tally, scan_tally(inputs->scan));
	ret = close_current(inputs, err);
	check_partial(inputs, was_imported);
	return ret == 0 && !(catalog_pool_contents(&inputs->catalog) &&
			     catalog_drop_repeats(&inputs->catalog))
		       ? error_no_memory(err)
		       : ret;
}

static int take_item(struct inputs *inputs, struct scan_item *item, struct pebt_error *err)
{
	item->gaps = inputs->gaps;
	if (inputs->is_rereading)
		return inputs->catalog.additions == inputs->known_additions
			       ? 1
			       : error_set(err, PEBT_EIO, "%s: it has changed while it was read",
					   inputs->paths[inputs->opened - 1]);
	if (inputs->keeps_evidence && item->batch &&
	    !branch_evidence_add(&inputs->evidence, &inputs->catalog, item->batch))
		return error_no_memory(err);
	return 1;
}

static void take_damage(struct inputs *inputs, const char *problem)
{
	note(inputs->notes, "%s", problem);
	inputs->damaged = inputs->tally.is_broken = true;
	if (inputs->copies)
		inputs->copies->inputs.items[inputs->opened - 1].is_broken = true;
	inputs->gaps++;
	inputs->breaks++;
}

int inputs_next(struct inputs *inputs, struct scan_item *item, struct pebt_error *err)
{
	while (inputs->scan || inputs->opened < inputs->path_count) {
		struct pebt_error problem;
		int ret = inputs->scan ? 0 : open_next(inputs, err);

		if (ret < 0)
			return ret;
		ret = scan_next(inputs->scan, item, &problem);
		if (ret > 0)
			return take_item(inputs, item, err);
		if (ret < 0 && !error_is_damage(ret))
			return error_copy(err, &problem);
		if (ret < 0 && !inputs->converter) {
			take_damage(inputs, problem.text);
			continue;
		}
		/* An imported stream stops early only if the import failed, so prefer its error. */
		if (finish_current(inputs, &problem) < 0 || ret < 0)
			return error_copy(err, &problem);
	}
	return 0;
}

void inputs_stop(struct inputs *inputs)
{
	close_current(inputs, NULL);
}

void inputs_close(struct inputs *inputs)
{
	inputs_stop(inputs);
	catalog_free(&inputs->catalog);
	branch_evidence_free(&inputs->evidence);
	if (!inputs->owns_copies)
		return;
	spool_close(&inputs->copies->spool);
	array_free(&inputs->copies->inputs);
	arena_free(&inputs->copies->names);
	free(inputs->copies);
}
