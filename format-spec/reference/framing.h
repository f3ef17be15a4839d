/* SPDX-License-Identifier: MIT */
/* "Framing": the file header and the chunks. */
#ifndef REFERENCE_FRAMING_H
#define REFERENCE_FRAMING_H

#include "cursor.h"

enum {
	MOST_CHUNK_BYTES = 1 << 28
};

struct chunk {
	uint64_t offset; /* of its header, in the file */
	struct tag type;
	bool required;
	uint32_t raw_size;
	struct bytes payload;
};

void file_header_read(struct cursor *file);

/* Takes the next chunk, which must have the number @sequence, and checks both of its CRCs. */
struct chunk chunk_read(struct cursor *file, uint64_t sequence);

#endif
