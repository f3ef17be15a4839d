/* SPDX-License-Identifier: MIT */
#include "base/sized_struct.h"

#include <string.h>

#include "base/error.h"

int sized_struct_copy(void *ours, size_t our_size, const void *theirs, const char *type,
		      struct pebt_error *err)
{
	const unsigned char *bytes = theirs;
	size_t their_size;

	memset(ours, 0, our_size);
	if (!theirs)
		return 0;
	memcpy(&their_size, theirs, sizeof(their_size));
	if (their_size <= sizeof(their_size))
		return error_set(err, PEBT_EINVAL, "the size of a struct %s was not set", type);
	for (size_t i = our_size; i < their_size; i++)
		if (bytes[i])
			return error_set(err, PEBT_EINVAL,
					 "a struct %s uses members from a later libpebt", type);
	memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
	return 0;
}
