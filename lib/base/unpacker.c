/* SPDX-License-Identifier: MIT */
#include "base/unpacker.h"

#include <stdlib.h>
#include <zstd.h>

bool looks_like_zstd(struct cursor start)
{
	uint32_t magic = cursor_u32(&start, "magic");

	return magic == ZSTD_MAGICNUMBER || (magic & ~0xfU) == ZSTD_MAGIC_SKIPPABLE_START;
}

size_t unpacker_run(struct unpacker *unpacker, uint8_t *out, size_t room)
{
	ZSTD_inBuffer from = { .src = unpacker->packed,
			       .size = unpacker->end,
			       .pos = unpacker->start };
	ZSTD_outBuffer to = { .size = room };

	to.dst = out;
	if (!unpacker->zstd && !(unpacker->zstd = ZSTD_createDCtx()))
		unpacker->problem = "out of memory";
	while (!unpacker->problem && !to.pos &&
	       (unpacker->is_inside_frame || from.pos < from.size)) {
		size_t result = ZSTD_decompressStream(unpacker->zstd, &to, &from);

		if (ZSTD_isError(result))
			unpacker->problem = ZSTD_getErrorName(result);
		unpacker->is_inside_frame = result;
		if (from.pos == from.size)
			break;
	}
	unpacker->start = from.pos;
	return to.pos;
}

void unpacker_free(struct unpacker *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
	free(unpacker->packed);
	*unpacker = (struct unpacker){ 0 };
}
