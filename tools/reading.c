/* SPDX-License-Identifier: MIT */
#include "reading.h"

#include "analysis/selection_survey.h"
#include "base/error.h"
#include "base/lines.h"
#include "console.h"
#include "edit/copy.h"
#include "edit/selection_filter.h"
#include "finding.h"
#include "model/events.h"

static int add_listed_paths(struct reading *reading, const char *list, struct pebt_error *err)
{
	struct input input;
	struct line_reader lines = { &input };
	struct word line;
	int ret = input_open(&input, list, err);

	while (ret >= 0 && (ret = line_reader_next(&lines, &line, err)) > 0) {
		line = word_trim(line);
		if (memchr(line.text, '\0', line.size))
			ret = error_set(err, PEBT_EFORMAT,
					"%s: not a list of names in UTF-8, one a line", input.name);
		else if (line.size && *line.text != '#' &&
			 (!array_append(&reading->paths,
					arena_copy(&reading->names, line.text, line.size)) ||
			  reading->names.failed))
			ret = error_no_memory(err);
	}
	if (ret == 0 && !reading->paths.count)
		ret = error_set(err, PEBT_EFORMAT, "%s: it names no input", input.name);
	line_reader_free(&lines);
	input_close(&input);
	return ret;
}

static int list_paths(struct reading *reading, const struct options *options,
		      struct pebt_error *err)
{
	static char default_path[] = DEFAULT_TRACE;
	const struct option_value *lists = &options->values[OPTION_INPUT_LIST];
	int ret = 0;

	for (size_t i = 0; i < options->operand_count; i++)
		if (!array_append(&reading->paths, options->operands[i]))
			return error_no_memory(err);
	for (size_t i = 0; i < lists->all.count && ret == 0; i++)
		ret = add_listed_paths(reading, lists->all.items[i], err);
	if (ret == 0 && !reading->paths.count && !array_append(&reading->paths, default_path))
		return error_no_memory(err);
	return ret;
}

static int read_selection(struct selection *selection, const struct options *options)
{
	static const enum option_id conflict[] = { OPTION_INVERT, OPTION_ONE_IN, 0 };
	const struct option_value *values = options->values;
	struct pebt_error err;

	for (enum selection_key key = 0; key < SELECT_KEY_COUNT; key++) {
		enum option_id id = OPTION_SELECT_PID + key;

		for (size_t i = 0; i < values[id].all.count; i++)
			if (selection_add(selection, key, values[id].all.items[i], &err) < 0)
				return usage_error(options->command, "--%s: %s", option_name(id),
						   err.text);
	}
	selection->needs_mispredict = values[OPTION_MISPREDICTED].given;
	selection->one_in = values[OPTION_ONE_IN].number;
	selection->is_inverted = values[OPTION_INVERT].given;
	return options_conflict(options, options->command, conflict) ? STATUS_USAGE
								     : STATUS_SUCCESS;
}

/* Parts of one recording may overlap, so inputs that have such parts give way to their merge. */
static int unite_parts(struct inputs *inputs, struct pebt_error *err)
{
	struct inputs outline, merged = { inputs->paths, 1, inputs->settings };
	struct merger merger = { inputs };
	int ret = inputs_outline(inputs, &outline, err);
	bool has_parts = outline.catalog.has_parts;

	inputs_close(&outline);
	if (ret < 0 || !has_parts)
		return ret;
	ret = copy_into_inputs(&merger, &merged, err);
	merger_close(&merger);
	inputs_close(inputs);
	*inputs = merged;
	return ret;
}

/* `path` is NULL for the operands. */
static int open_inputs(struct reading *reading, const struct options *options, const char *path,
		       bool unites)
{
	struct pebt_error err;
	int status, ret;

	*reading = (struct reading){
		{ .settings.threads = (unsigned)options->values[OPTION_THREADS].number,
		  .notes = &console_notes },
		.filter = selection_filter(&reading->selection),
		.search = search_path_from(options),
	};
	status = read_selection(&reading->selection, options);
	if (status != STATUS_SUCCESS)
		return status;
	if (path)
		ret = array_append(&reading->paths, arena_string(&reading->names, path)) &&
				      !reading->names.failed
			      ? 0
			      : error_no_memory(&err);
	else
		ret = list_paths(reading, options, &err);
	reading->inputs.paths = reading->paths.items;
	reading->inputs.path_count = reading->paths.count;
	if (ret == 0)
		ret = search_path_check(&reading->search, &err);
	if (ret == 0 && unites && reading->paths.count > 1)
		ret = unite_parts(&reading->inputs, &err);
	if (ret == 0 && selection_needs_survey(&reading->selection))
		ret = selection_survey(&reading->selection, &reading->inputs, &reading->search,
				       &err);
	if (!selection_is_empty(&reading->selection))
		reading->inputs.settings.filter = &reading->filter;
	return ret < 0 ? fail_with(&err) : STATUS_SUCCESS;
}

int reading_open(struct reading *reading, const struct options *options)
{
	return open_inputs(reading, options, NULL, false);
}

int reading_open_united(struct reading *reading, const struct options *options)
{
	return open_inputs(reading, options, NULL, true);
}

int reading_open_one(struct reading *reading, const struct options *options, const char *path)
{
	return open_inputs(reading, options, path, false);
}

const struct selection *reading_shown_places(const struct reading *reading)
{
	return selection_has_places(&reading->selection) && !reading->selection.is_inverted
		       ? &reading->selection
		       : NULL;
}

struct merger reading_merger(struct reading *reading)
{
	return (struct merger){ &reading->inputs,
				reading->inputs.settings.filter ? &reading->selection : NULL };
}

static void note_time_sharing(const struct catalog *catalog)
{
	for (uint32_t i = 0; i < catalog->recordings.count; i++) {
		const struct pebt_recording *recording = catalog_recording(catalog, i);

		for (size_t event = 0; event < recording->event_count; event++)
			if (event_is_time_shared(recording->events[event]))
				note(&console_notes,
				     "%s had a counter for only %u%% of the time, so its totals "
				     "are too low",
				     event_label(recording->events[event]),
				     event_percent_running(recording->events[event]));
	}
}

int reading_close(struct reading *reading, int status)
{
	note_time_sharing(&reading->inputs.catalog);
	if (status == STATUS_SUCCESS && reading->inputs.damaged)
		status = STATUS_DAMAGED;
	inputs_close(&reading->inputs);
	selection_free(&reading->selection);
	array_free(&reading->paths);
	arena_free(&reading->names);
	return status;
}
