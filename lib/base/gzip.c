/* SPDX-License-Identifier: MIT */
#include "base/gzip.h"

#include <limits.h>
#include <zlib.h>

enum {
	WINDOW_BITS_FOR_GZIP = 16 + MAX_WBITS,
	MEMORY_LEVEL = 8,
	LEVEL = 5, /* on JSON, the default of 6 takes twice the time to save 2% */
};

void put_gzipped(struct buffer *out, const struct buffer *bytes)
{
	z_stream stream = { .next_in = bytes->data, .avail_in = (uInt)bytes->size };

	if (bytes->failed || bytes->size > INT_MAX ||
	    deflateInit2(&stream, LEVEL, Z_DEFLATED, WINDOW_BITS_FOR_GZIP, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK) {
		out->failed = true;
		return;
	}
	stream.avail_out = (uInt)deflateBound(&stream, bytes->size);
	stream.next_out = buffer_extend(out, stream.avail_out);
	if (stream.next_out && deflate(&stream, Z_FINISH) == Z_STREAM_END)
		out->size -= stream.avail_out;
	else
		out->failed = true;
	deflateEnd(&stream);
}
