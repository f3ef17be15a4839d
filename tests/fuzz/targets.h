/* SPDX-License-Identifier: MIT */
/* What each fuzzer does with its input. A fault ends the program. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

struct fuzz_target {
	const char *name;
	void (*run)(const uint8_t *data, size_t size);
};

/* It ends with a NULL name. */
extern const struct fuzz_target fuzz_targets[];

#endif
