/* SPDX-License-Identifier: MIT */
#include "finding.h"

#ifdef HAVE_CAPTURE
#include "capture/system/live_objects.h"
#include "capture/system/running.h"
#endif

struct search_path search_path_from(const struct options *options)
{
	const struct option_value *binaries = &options->values[OPTION_BINARY];
	struct search_path search = { binaries->all.items, binaries->all.count,
				      options->values[OPTION_SYSROOT].text };

#ifdef HAVE_CAPTURE
	search.ask_system = live_find_object;
	search.start_of_process = process_start_time;
#endif
	return search;
}
