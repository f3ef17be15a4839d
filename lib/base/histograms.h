/* SPDX-License-Identifier: MIT */
/*
 * Exact histograms for very many groups, of which only a few may ever be read. Zeroed, it is empty.
 * Adding to a histogram only appends to a log. The log is condensed whenever it has doubled, so
 * memory grows with the number of distinct values, not with the number of additions.
 */
#ifndef BASE_HISTOGRAMS_H
#define BASE_HISTOGRAMS_H

#include "base/buffer.h"
#include "base/sort.h"

struct histograms {
	struct buffer log;
	u64_array newest; /* by group: the position of its newest entry plus 1, or 0 */
	size_t condensed_size;
};

/*
 * With no values, all members are 0. A percentile is the least value that that share of the values
 * is at or below.
 */
struct spread {
	uint64_t count, sum;
	uint64_t median, p90, p99, max;
};

/* Appends one bin of a histogram. They may come in any order, and a value more than once. */
static inline void bins_put(struct buffer *bins, uint64_t value, uint64_t count)
{
	/* Most are small, and a call for each byte would show in a profile. */
	if ((value | count) < 0x80 && bins->capacity - bins->size > 2) {
		bins->data[bins->size++] = (uint8_t)value;
		bins->data[bins->size++] = (uint8_t)count;
		return;
	}
	buffer_put_varint(bins, value);
	buffer_put_varint(bins, count);
}

/* These give false when memory runs out. */
bool histograms_add(struct histograms *histograms, uint32_t group, const void *bins, size_t size);

/* Appends a group's values as keys, with their counts. */
bool histograms_gather(const struct histograms *histograms, uint32_t group, sort_list *bins);

bool spread_of(sort_list *bins, struct spread *spread);

void histograms_free(struct histograms *histograms);

#endif
