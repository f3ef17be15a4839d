/* SPDX-License-Identifier: MIT */
/* libFuzzer's entry. PEBT_FUZZ_TARGET names the target. */
#include <stdlib.h>
#include <string.h>

#include "../support/tap.h"
#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *name = getenv("PEBT_FUZZ_TARGET");
	const struct fuzz_target *target = fuzz_targets;

	while (name && target->name && strcmp(target->name, name) != 0)
		target++;
	CHECK(name && target->name);
	target->run(data, size);
	return 0;
}
