/* SPDX-License-Identifier: MIT */
/* CRC-32C (Castagnoli), the checksum of iSCSI and ext4. None of the required libraries has it. */
#ifndef BASE_CRC32C_H
#define BASE_CRC32C_H

#include <stddef.h>
#include <stdint.h>

/* Start with 0, and pass a result back in to go on. */
uint32_t crc32c(uint32_t crc, const void *data, size_t size);

/* What crc32c() uses where the CPU has no instruction for it. */
uint32_t crc32c_portable(uint32_t crc, const void *data, size_t size);

#endif
