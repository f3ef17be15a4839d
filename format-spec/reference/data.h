/* SPDX-License-Identifier: MIT */
/* "Data chunks", as a whole. */
#ifndef REFERENCE_DATA_H
#define REFERENCE_DATA_H

#include "samples.h"
#include "sideband.h"

struct data_chunk {
	const struct tables *tables;
	const struct addresses *addresses;
	const struct sample *samples;
	const struct sideband *sideband;
};

/* Decodes and checks all of it, so that no part of a damaged chunk is ever printed. */
struct data_chunk data_chunk_read(struct arena *arena, const struct chunk *chunk);
void data_chunk_print(const struct data_chunk *data);

#endif
