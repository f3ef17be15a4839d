/* SPDX-License-Identifier: MIT */
#include "base/crc32c.h"

#include <pthread.h>

#include "base/numbers.h"

#define REFLECTED_POLYNOMIAL UINT32_C(0x82f63b78)

/* effects[k][b] is the remainder of byte b followed by k zero bytes. */
static uint32_t effects[8][256];

static void compute_effects(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t remainder = byte;

		for (int k = 0; k < 8; k++) {
			for (int bit = 0; bit < 8; bit++)
				remainder = remainder >> 1 ^ (remainder & 1) * REFLECTED_POLYNOMIAL;
			effects[k][byte] = remainder;
		}
	}
}

uint32_t crc32c_portable(uint32_t crc, const void *data, size_t size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const uint8_t *bytes = data;

	pthread_once(&once, compute_effects);
	crc = ~crc;
	for (; size >= 8; size -= 8, bytes += 8) {
		uint64_t word = load_le(bytes, 8) ^ crc;

		crc = 0;
		for (int k = 0; k < 8; k++)
			crc ^= effects[7 - k][word >> 8 * k & 0xff];
	}
	for (; size; size--)
		crc = crc >> 8 ^ effects[0][(crc ^ *bytes++) & 0xff];
	return ~crc;
}

#ifdef __x86_64__
__attribute__((target("sse4.2"))) static uint32_t crc32c_sse42(uint32_t crc, const uint8_t *bytes,
							       size_t size)
{
	uint64_t state = ~crc;

	for (; size >= 8; size -= 8, bytes += 8)
		state = __builtin_ia32_crc32di(state, load_le(bytes, 8));
	for (; size; size--)
		state = __builtin_ia32_crc32qi((uint32_t)state, *bytes++);
	return ~(uint32_t)state;
}
#endif

uint32_t crc32c(uint32_t crc, const void *data, size_t size)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("sse4.2"))
		return crc32c_sse42(crc, data, size);
#endif
	return crc32c_portable(crc, data, size);
}
