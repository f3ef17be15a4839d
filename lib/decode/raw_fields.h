/* SPDX-License-Identifier: MIT */
/* What the raw formats of Intel's hardware share. */
#ifndef DECODE_RAW_FIELDS_H
#define DECODE_RAW_FIELDS_H

#include <pebt/sample.h>

#include "base/cursor.h"

/* With 57-bit addresses, which covers 48-bit ones too. */
static inline bool address_is_canonical(uint64_t address)
{
	return address >> 56 == 0 || address >> 56 == 0xff;
}

/*
 * Reads a code address. No code runs at a non-canonical one, so that fails the cursor: the bytes
 * are not in the assumed format.
 */
static inline uint64_t cursor_code_address(struct cursor *bytes, const char *field)
{
	uint64_t address = cursor_u64(bytes, field);

	if (!address_is_canonical(address))
		cursor_reject(bytes, field, "is no address");
	return address;
}

/* For 64-bit code. */
static inline void sample_set_ip(struct pebt_sample *sample, uint64_t ip, bool exact)
{
	sample->has |= PEBT_HAS_IP;
	sample->ip = ip;
	sample->exact = exact;
	sample->privilege = ip >> 63 ? PEBT_PRIVILEGE_KERNEL : PEBT_PRIVILEGE_USER;
}

#endif
