/* SPDX-License-Identifier: MIT */
#include "base/hash.h"

#include "base/numbers.h"

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
	const uint8_t *bytes = data;
	size_t done = 0;

	for (; size - done >= 8; done += 8)
		hash = hash_word(hash, load_le(bytes + done, 8));
	if (done < size)
		hash = hash_word(hash, load_le(bytes + done, size - done));
	return hash_word(hash, size);
}
