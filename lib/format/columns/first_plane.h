/* SPDX-License-Identifier: MIT */
/* The first plane of an integer column, which is most of the work of decoding it. */
#ifndef FORMAT_COLUMNS_FIRST_PLANE_H
#define FORMAT_COLUMNS_FIRST_PLANE_H

#include <stddef.h>
#include <stdint.h>

enum {
	DIGIT_BITS = 7,
	MORE_DIGITS = 0x80,
};

/* Gives each row its lowest digit, and lists the rows that have more. Gives how many those are. */
size_t first_plane_widen(const uint8_t *plane, size_t count, uint64_t *values, uint16_t *longer);

/* The same with no vector instructions, for CPUs that lack them and for tests. */
size_t first_plane_widen_portable(const uint8_t *plane, size_t count, uint64_t *values,
				  uint16_t *longer);

#endif
