/* SPDX-License-Identifier: MIT */
/*
 * Decodes the first byte plane of an integer column, which is most of the work. It holds the lowest
 * 7-bit digit of every value.
 */
#include "format/columns/integers.h"

#include "base/numbers.h"

static size_t widen_from(const uint8_t *plane, size_t row, size_t count, uint64_t *values,
			 uint16_t *longer)
{
	size_t found = 0;

	for (; row < count; row++) {
		values[row] = plane[row] % MORE_DIGITS;
		longer[found] = (uint16_t)row;
		found += plane[row] / MORE_DIGITS;
	}
	return found;
}

size_t first_plane_widen_portable(const uint8_t *plane, size_t count, uint64_t *values,
				  uint16_t *longer)
{
	return widen_from(plane, 0, count, values, longer);
}

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) static size_t widen_avx2(const uint8_t *plane, size_t count,
							 uint64_t *values, uint16_t *longer)
{
	const size_t block = sizeof(__m256i), part = block / sizeof(*values);
	const __m256i digit = _mm256_set1_epi64x(MORE_DIGITS - 1);
	size_t found = 0, row = 0;

	for (; row + block <= count; row += block) {
		unsigned more = (unsigned)_mm256_movemask_epi8(
			_mm256_loadu_si256((const void *)&plane[row]));

#pragma GCC unroll 8
		for (size_t i = row; i < row + block; i += part)
			_mm256_storeu_si256((void *)&values[i],
					    _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(
						    (int)load_le(&plane[i], part))) &
						    digit);
		for (; more; more &= more - 1)
			longer[found++] = (uint16_t)(row + (unsigned)__builtin_ctz(more));
	}
	return found + widen_from(plane, row, count, values, &longer[found]);
}
#endif

size_t first_plane_widen(const uint8_t *plane, size_t count, uint64_t *values, uint16_t *longer)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return widen_avx2(plane, count, values, longer);
#endif
	return first_plane_widen_portable(plane, count, values, longer);
}
