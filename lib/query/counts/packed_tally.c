/* SPDX-License-Identifier: MIT */
#include "query/counts/packed_tally.h"

bool packed_tally_widen(struct packed_tally *packed, wide_tallies *wide)
{
	const struct tally tally = unpack_tally(*packed, wide);

	if (!array_append(wide, tally))
		return false;
	*packed = (struct packed_tally){ .is_wide = true, .counts = wide->count - 1 };
	return true;
}
