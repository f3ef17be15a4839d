/* SPDX-License-Identifier: MIT */
#include "data.h"

#include "summary.h"
#include "sums.h"

struct data_chunk data_chunk_read(struct arena *arena, const struct chunk *chunk)
{
	struct data_chunk data;

	data.tables = tables_read(arena, chunk);
	data.addresses = addresses_read(data.tables);
	data.samples = samples_read(data.tables, data.addresses);
	data.sideband = sideband_read(data.tables);

	const struct event_totals *events = summary_check(data.tables, data.samples, data.sideband);

	sums_check(data.tables, data.samples, events);
	return data;
}

void data_chunk_print(const struct data_chunk *data)
{
	size_t sample = 0;

	for (size_t row = 0; row < data->sideband->rows; row++) {
		while (sample < data->sideband->epos[row])
			sample_print(&data->samples[sample++], data->addresses);
		sideband_print(data->sideband, row, data->tables, data->addresses);
	}
	while (sample < data->tables->rows[TABLE_SAMPLES])
		sample_print(&data->samples[sample++], data->addresses);
}
