/* SPDX-License-Identifier: MIT */
/* Small arithmetic and byte-order helpers. */
#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

#include <stdint.h>
#include <string.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)
#define NS_PER_MS UINT64_C(1000000)

static inline uint64_t ns_of(struct timespec time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t size, uint64_t alignment)
{
	return (size + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

struct index_range {
	size_t first, end;
};

/* One of so many equal parts of `count` items. */
static inline struct index_range slice_of(size_t count, size_t part, size_t parts)
{
	return (struct index_range){ .first = count * part / parts,
				     .end = count * (part + 1) / parts };
}

static inline int compare_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
	uint64_t sum;

	return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static inline unsigned bit_count(uint64_t value)
{
	return (unsigned)__builtin_popcountll(value);
}

static inline unsigned bit_length(uint64_t value)
{
	return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* Takes the low `width` bits, of which there are 1 to 64, as a signed number. */
static inline uint64_t sign_extend(uint64_t value, size_t width)
{
	uint64_t sign = UINT64_C(1) << (width - 1);

	return ((value & (sign | (sign - 1))) ^ sign) - sign;
}

/* Maps differences 0, -1, 1, -2, ... to 0, 1, 2, 3, ... */
static inline uint64_t zigzag(uint64_t difference)
{
	return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t unzigzag(uint64_t value)
{
	return value >> 1 ^ (0 - (value & 1));
}

static inline uint64_t pack_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/* Loads a little-endian number of 1 to 8 bytes. */
static inline uint64_t load_le(const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	value = __builtin_bswap64(value);
#endif
	return value;
}

static inline void store_le(uint8_t *bytes, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)(value >> 8 * i);
}

#endif
