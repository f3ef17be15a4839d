/* SPDX-License-Identifier: MIT */
/* Compresses the start of its input at some levels, and expands it again. */
#include <stdio.h>
#include <zstd.h>

enum {
	SIZE = 1 << 21
};

static char plain[SIZE], packed[ZSTD_COMPRESSBOUND(SIZE)];

int main(void)
{
	size_t size = fread(plain, 1, SIZE, stdin);

	for (int level = 1; level < 16; level += 4)
		if (ZSTD_decompress(plain, SIZE, packed,
				    ZSTD_compress(packed, sizeof(packed), plain, size, level)) !=
		    size)
			return 1;
	return 0;
}
