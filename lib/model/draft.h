/* SPDX-License-Identifier: MIT */
/* Records on their way into a trace, before their addresses are resolved. */
#ifndef MODEL_DRAFT_H
#define MODEL_DRAFT_H

#include <pebt/recording.h>
#include <pebt/sample.h>
#include <stdbool.h>

/* Protection bits, as Linux numbers them. */
enum {
	PROTECTION_READ = 1,
	PROTECTION_WRITE = 2,
	PROTECTION_EXECUTE = 4,
};

#define KERNEL_PATH "[kernel.kallsyms]"
#define VDSO_PATH "[vdso]"

/* A sample, and room for its lists. It is large, so allocate one and reuse it. */
struct sample_draft {
	struct pebt_sample sample;
	struct pebt_branch branches[PEBT_MAX_LIST];
	struct pebt_frame frames[PEBT_MAX_LIST];
	struct pebt_counter counters[PEBT_MAX_LIST];
	uint64_t registers[64], user_registers[64];
	/* A copy from the user's stack pointer on, to be unwound; or NULL. */
	struct pebt_bytes user_stack;
	bool fills_user_stack; /* the copy is as long as was asked for */
};

struct sideband_draft {
	struct pebt_sideband record;
	struct pebt_object object; /* for a mapping */
};

static inline struct pebt_sample *sample_draft_start(struct sample_draft *draft)
{
	draft->sample = (struct pebt_sample){ .size = sizeof(draft->sample),
					      .branches = draft->branches,
					      .frames = draft->frames,
					      .counters = draft->counters,
					      .registers.values = draft->registers,
					      .user_registers.values = draft->user_registers };
	draft->user_stack = (struct pebt_bytes){ 0 };
	return &draft->sample;
}

static inline struct pebt_sideband *sideband_draft_start(struct sideband_draft *draft,
							 uint32_t type)
{
	*draft = (struct sideband_draft){ .record = { .size = sizeof(draft->record), .type = type },
					  .object.size = sizeof(draft->object) };
	return &draft->record;
}

#endif
