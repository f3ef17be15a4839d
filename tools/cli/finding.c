/* SPDX-License-Identifier: MIT */
#include "cli/finding.h"

#include "query/naming/local_search.h"

const struct option_spec binary_option = {
	.name = "binary",
	.value = "FILE",
	.help = "a recorded binary or its debug file; repeatable",
	.names_inputs = true,
};

const struct option_spec sysroot_option = {
	.name = "sysroot",
	.value = "DIR",
	.help = "look for the recorded paths under DIR first",
};

const struct option_spec no_inline_option = {
	.name = "no-inline",
	.help = "show only real functions, and none that were inlined",
};

const struct option_spec full_names_option = {
	.name = "full-names",
	.help = "do not shorten the lists of template arguments and parameters",
};

struct search_path search_path_from(const struct options *options)
{
	const struct option_value *binaries = option_value(options, &binary_option);

	return search_path_on_this_machine(binaries->all.items, binaries->all.count,
					   option_text(options, &sysroot_option));
}
