/* SPDX-License-Identifier: MIT */
/*
 * Decodes the first byte plane of an integer column, which is most of the work. It holds the lowest
 * 7-bit digit of every value.
 */
#ifndef FORMAT_COLUMNS_FIRST_PLANE_H
#define FORMAT_COLUMNS_FIRST_PLANE_H

#include <stddef.h>
#include <stdint.h>

enum {
	DIGIT_BITS = 7,
	MORE_DIGITS = 0x80,
};

/*
 * Sets each value to its lowest digit, and lists in `longer` the rows that have more digits.
 * Returns the number of those rows.
 */
size_t first_plane_widen(const uint8_t *plane, size_t count, uint64_t *values, uint16_t *longer);

/* As first_plane_widen(), without vector instructions: for CPUs that lack them, and for tests. */
size_t first_plane_widen_portable(const uint8_t *plane, size_t count, uint64_t *values,
				  uint16_t *longer);

#endif
