/* SPDX-License-Identifier: MIT */
/* Where to look for binaries: among the user's, and then on the running system. */
#include "query/query.h"

#ifdef HAVE_CAPTURE
#include "capture/system/live_objects.h"
#include "capture/system/running.h"
#endif

struct search_path search_path_on_this_machine(const char *const *binaries, size_t binary_count,
					       const char *sysroot)
{
	struct search_path search = { .binaries = binaries,
				      .binary_count = binary_count,
				      .sysroot = sysroot };

#ifdef HAVE_CAPTURE
	search.ask_system = live_find_object;
	search.start_of_process = process_start_time;
#endif
	return search;
}
