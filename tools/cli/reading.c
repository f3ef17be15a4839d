/* SPDX-License-Identifier: MIT */
#include "cli/reading.h"

#include "base/error.h"
#include "base/input.h"

const struct option_spec files_from_option = {
	.name = "files-from",
	.value = "FILE",
	.help = "read the names of more inputs from FILE, one a line",
};

const struct option_spec arguments_option = {
	.name = "arguments",
	.help = "include the recorded command's arguments, which may hold secrets",
};

const struct option_spec time_option = {
	.name = "time",
	.value = "A-B",
	.help = "from A to before B after the recording began, such as 1.5-2 or 100ms-",
};

static const struct option_spec one_in_option = {
	.name = "one-in",
	.value = "N",
	.help = "one sample in N, with N times its period",
	.least = 1,
	.most = UINT32_MAX,
};

const struct option_spec invert_option = {
	.name = "invert",
	.help = "the samples that the rest of the selection leaves out",
};

const struct option_spec *const reading_options[] = {
	&files_from_option,
	&(const struct option_spec){
		.name = "pid",
		.value = "LIST",
		.help = "only these processes, such as 7,10-19; ! before an item negates it",
		.heading = "Selection",
	},
	&(const struct option_spec){
		.name = "tid",
		.value = "LIST",
		.help = "only these threads",
	},
	&(const struct option_spec){
		.name = "cpu",
		.letter = 'C',
		.value = "LIST",
		.help = "only these CPUs",
	},
	&time_option,
	&(const struct option_spec){
		.name = "latency",
		.value = "CYCLES",
		.help = "accesses of at least this latency, or in a range",
	},
	&(const struct option_spec){
		.name = "privilege",
		.value = "LIST",
		.help = "such as user or kernel",
	},
	&(const struct option_spec){
		.name = "comm",
		.value = "GLOBS",
		.help = "threads with these names, such as 'cc1*,!as'",
	},
	&(const struct option_spec){
		.name = "event",
		.letter = 'e',
		.value = "GLOBS",
		.help = "only these events",
	},
	&(const struct option_spec){
		.name = "recording",
		.value = "LIST",
		.help = "by number from 0, by host, or by the start of an id",
	},
	&(const struct option_spec){
		.name = "region",
		.value = "GLOBS",
		.help = "these regions of --within or --client-requests, with those nested in them",
	},
	&(const struct option_spec){
		.name = "object",
		.value = "GLOBS",
		.help = "samples whose IP or a branch is in a file with this path or name",
	},
	&(const struct option_spec){
		.name = "symbol",
		.value = "GLOBS",
		.help = "the same for functions, by name or by a 0x address in them",
	},
	&(const struct option_spec){
		.name = "addr",
		.value = "LIST",
		.help = "the same for addresses as tables give them, such as 0x1130-0x1200",
	},
	&(const struct option_spec){
		.name = "under",
		.value = "GLOBS",
		.help = "samples that have one of these functions in their call chain",
	},
	&(const struct option_spec){
		.name = "mispredicted",
		.help = "samples that have a mispredicted branch",
	},
	&one_in_option,
	&invert_option,
	NULL,
};

static int add_listed_paths(struct path_list *paths, const char *list, struct pebt_error *err)
{
	struct input input;
	struct line_reader lines = { .input = &input };
	struct word line;
	int ret = input_open(&input, list, err);

	while (ret >= 0 && (ret = line_reader_next(&lines, &line, err)) > 0) {
		line = word_trim(line);
		if (memchr(line.text, '\0', line.size))
			ret = error_set(err, PEBT_EFORMAT,
					"%s: not a list of names in UTF-8, one a line", input.name);
		else if (line.size && *line.text != '#' &&
			 (!array_append(&paths->names,
					arena_copy(&paths->arena, line.text, line.size)) ||
			  paths->arena.failed))
			ret = error_no_memory(err);
	}
	if (ret == 0 && !paths->names.count)
		ret = error_set(err, PEBT_EFORMAT, "%s: it names no input", input.name);
	input_close(&input);
	return ret;
}

int path_list_make(struct path_list *paths, const struct options *options)
{
	struct pebt_error err;

	*paths = (struct path_list){ 0 };
	for (size_t i = 0; i < options->operand_count; i++)
		if (!array_append(&paths->names, options->operands[i]))
			return fail_for_memory();
	array_each (list, &option_value(options, &files_from_option)->all)
		if (add_listed_paths(paths, *list, &err) < 0)
			return fail_with(&err);
	return paths->names.count || array_append(&paths->names, DEFAULT_TRACE) ? STATUS_SUCCESS
										: fail_for_memory();
}

void path_list_free(struct path_list *paths)
{
	array_free(&paths->names);
	arena_free(&paths->arena);
}

static int select_by(struct pebt_query *query, const struct options *options,
		     const struct option_spec *spec, const char *value)
{
	struct pebt_error err;
	int ret = pebt_query_select(query, spec->name, value, &err);

	if (ret == 0)
		return STATUS_SUCCESS;
	return ret == -PEBT_ENOMEM
		       ? fail_with(&err)
		       : usage_error(options->command, "--%s: %s", spec->name, err.text);
}

/* `times` may be NULL. */
static int select_samples(struct pebt_query *query, const struct options *options,
			  const char *times)
{
	int status = times ? select_by(query, options, &time_option, times) : STATUS_SUCCESS;

	if (options_conflict(options, OPTION_LIST(&invert_option, &one_in_option)))
		return STATUS_USAGE;
	for (const struct option_spec *const *spec = SELECTION_OPTIONS;
	     *spec && status == STATUS_SUCCESS; spec++) {
		const struct option_value *value = option_value(options, *spec);

		if (times && *spec == &time_option)
			continue;
		if (value->given && !value->text)
			status = select_by(query, options, *spec, NULL);
		for (size_t i = 0; status == STATUS_SUCCESS && i < value->all.count; i++)
			status = select_by(query, options, *spec, value->all.items[i]);
	}
	return status;
}

int open_query_of(const struct options *options, const char *const *paths, size_t path_count,
		  const char *times, struct pebt_query **query)
{
	const struct option_value *arguments = option_value(options, &arguments_option);
	const struct search_path search = search_path_from(options);
	const struct pebt_query_options settings = {
		.size = sizeof(settings),
		.binaries = search.binaries,
		.binary_count = search.binary_count,
		.sysroot = search.sysroot,
		.note = console_notes.show,
		.threads = (uint32_t)option_number(options, &threads_option),
	};
	struct pebt_error err;

	if (pebt_query_open(paths, path_count, &settings, query, &err) < 0)
		return fail_with(&err);
	search_path_share(query_search(*query), &search);
	query_omit_arguments(*query, arguments->spec && !arguments->given);
	query_symbolizer(*query)->ignores_inlining = option_given(options, &no_inline_option);
	query_symbolizer(*query)->keeps_whole_names = option_given(options, &full_names_option);
	return select_samples(*query, options, times);
}

int open_query(const struct options *options, struct pebt_query **query)
{
	struct path_list paths;
	int status = path_list_make(&paths, options);

	*query = NULL;
	if (status == STATUS_SUCCESS)
		status = open_query_of(options, paths.names.items, paths.names.count, NULL, query);
	path_list_free(&paths);
	return status;
}

/* A --binary is right even if no answer happened to need it. */
static void match_binaries(const struct pebt_query *query)
{
	const struct catalog *catalog = query_catalog(query);

	for (uint32_t number = 1; query_search(query)->matches && number <= catalog->objects.count;
	     number++)
		search_path_match(query_search(query), catalog_object(catalog, number),
				  catalog_contents(catalog, number)->file_hash);
}

int close_query(struct pebt_query *query, int status)
{
	if (!query)
		return status;
	match_binaries(query);
	if (status == STATUS_SUCCESS && symbolizer_failed(query_symbolizer(query)))
		status = fail_for_memory();
	if (status == STATUS_SUCCESS && query_is_damaged(query))
		status = STATUS_DAMAGED;
	pebt_query_close(query);
	return status;
}
