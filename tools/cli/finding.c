/* SPDX-License-Identifier: MIT */
#include "cli/finding.h"

#include <stdlib.h>

#include "cli/console.h"
#include "query/query.h"

/* All of a command's searches share these, since each side of a comparison has its own binaries. */
static struct binary_matches *matches;
static struct folder_cache *folders;

static bool begin_matching(const struct option_value *binaries)
{
	matches = calloc(1, sizeof(*matches) + binaries->all.count * sizeof(*matches->is_matched));
	folders = folder_cache_create();
	return matches && folders;
}

static void note_unmatched(const struct option_value *binaries)
{
	for (size_t i = 0; matches && matches->has_met_objects && i < binaries->all.count; i++)
		if (!matches->is_matched[i])
			note(&console_notes,
			     "--binary %s matches no recorded object; `pebt info` lists their "
			     "build-ids",
			     binaries->all.items[i]);
	free(matches);
	matches = NULL;
	folder_cache_destroy(folders);
	folders = NULL;
}

const struct option_spec binary_option = {
	.name = "binary",
	.value = "PATH",
	.help = "a recorded binary or its debug file, or a folder of them; repeatable",
	.names_inputs = true,
	.begin = begin_matching,
	.end = note_unmatched,
};

const struct option_spec sysroot_option = {
	.name = "sysroot",
	.value = "DIR",
	.help = "look for the recorded paths under DIR first; any trace may have its files",
};

const struct option_spec no_inline_option = {
	.name = "no-inline",
	.help = "show only real functions, and none that were inlined",
};

const struct option_spec full_names_option = {
	.name = "full-names",
	.help = "shorten no name, and leave out no column to fit the terminal",
};

struct search_path search_path_from(const struct options *options)
{
	const struct option_value *binaries = option_value(options, &binary_option);
	struct search_path search = search_path_on_this_machine(
		binaries->all.items, binaries->all.count, option_text(options, &sysroot_option));

	search.matches = matches;
	search.folders = folders;
	return search;
}
