/* SPDX-License-Identifier: MIT */
#include "import/inputs.h"

#include <sys/stat.h>

#include "base/error.h"
#include "import/converter.h"
#include "import/import.h"

/* Gives the result of the import, if there was one. */
static int close_current(struct inputs *inputs, struct pebt_error *err)
{
	struct converter *converter = inputs->converter;

	scan_close(inputs->scan);
	inputs->scan = NULL;
	inputs->converter = NULL;
	return converter ? converter_finish(converter, err) : 0;
}

static int open_next(struct inputs *inputs, struct pebt_error *err)
{
	enum input_kind kind;
	struct input input;
	int ret = import_open(&input, inputs->paths[inputs->opened++], &kind, err);

	if (ret == 0 && kind != INPUT_TRACE)
		ret = converter_start(&input, inputs->threads, inputs->notes, &inputs->converter,
				      err);
	if (ret != 0)
		return ret;
	return scan_open(&input, &inputs->catalog, inputs->task, inputs->threads, &inputs->scan,
			 err);
}

static int finish_current(struct inputs *inputs, struct pebt_error *err)
{
	if (!inputs->converter) {
		struct format_version version = scan_version(inputs->scan);

		if (!inputs->version.major || version.minor > inputs->version.minor)
			inputs->version = version;
		inputs->trace_bytes += scan_bytes_read(inputs->scan);
	}
	return close_current(inputs, err);
}

/* A trace that is whole may still have been made from a file that was not. */
static void check_partial(struct inputs *inputs, bool was_imported)
{
	for (uint32_t i = 0; i < inputs->catalog.recordings.count && !inputs->damaged; i++) {
		inputs->damaged =
			catalog_recording(&inputs->catalog, i)->flags & PEBT_RECORDING_PARTIAL;
		if (inputs->damaged && !was_imported)
			note(inputs->notes,
			     "%s: it was made from a recording that was cut short or damaged",
			     inputs->paths[inputs->opened - 1]);
	}
}

int inputs_next(struct inputs *inputs, struct scan_item *item, struct pebt_error *err)
{
	while (inputs->scan || inputs->opened < inputs->path_count) {
		struct pebt_error problem;
		int ret = inputs->scan ? 0 : open_next(inputs, err);
		bool imported = inputs->converter;

		if (ret < 0)
			return ret;
		ret = scan_next(inputs->scan, item, &problem);
		if (ret > 0)
			return ret;
		if (ret < 0 && !error_is_damage(ret))
			return error_copy(err, &problem);
		if (ret < 0 && !imported) {
			note(inputs->notes, "%s", problem.text);
			inputs->damaged = true;
			inputs->gaps++;
			continue;
		}
		/* An imported stream stops early only if the import failed, and that says why. */
		if (finish_current(inputs, &problem) < 0 || ret < 0)
			return error_copy(err, &problem);
		check_partial(inputs, imported);
		inputs->gaps++;
	}
	return 0;
}

static void preview(struct inputs *inputs, const char *path)
{
	struct scan *scan = NULL;
	struct scan_item item;
	enum input_kind kind;
	struct input input;
	struct stat status;
	int ret;

	if (strcmp(path, "-") == 0 || stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    import_open(&input, path, &kind, NULL) < 0)
		return;
	ret = kind == INPUT_TRACE &&
	      scan_open(&input, &inputs->catalog, NULL, inputs->threads, &scan, NULL) == 0;
	while (ret > 0 || error_is_damage(ret))
		ret = scan_next(scan, &item, NULL);
	scan_close(scan);
	input_close(&input);
}

void inputs_preview(struct inputs *inputs)
{
	/* Each trace gets the number that it will have again, and so do its objects. */
	for (uint32_t i = 0; i < inputs->path_count; i++) {
		inputs->catalog.traces = i;
		preview(inputs, inputs->paths[i]);
	}
	inputs->catalog.traces = 0;
}

void inputs_stop(struct inputs *inputs)
{
	close_current(inputs, NULL);
}

void inputs_close(struct inputs *inputs)
{
	inputs_stop(inputs);
	catalog_free(&inputs->catalog);
}
