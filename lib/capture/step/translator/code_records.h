/* SPDX-License-Identifier: MIT */
/*
 * What the supervisor remembers of all that it has translated for a program and its forks. A trail
 * speaks of code only by these numbers.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_CODE_RECORDS_H
#define CAPTURE_STEP_TRANSLATOR_CODE_RECORDS_H

#include <pthread.h>

#include "base/key_table.h"
#include "capture/step/channel/messages.h"
#include "capture/step/translator/passage.h"
#include "capture/step/translator/stretch.h"

/* The number of a function has these bits too, so that they can be tested with no look-up. */
enum {
	FUNCTION_IS_UNBOUNDED = 1 << 30, /* only its entry is known, as in a JIT compiler's code */
	FUNCTION_IS_STUB = 1 << 29,      /* it only passes a call on, as a PLT entry does */
	FUNCTION_HAS_REGION = 1 << 28,
	FUNCTION_RESUMES_GOROUTINE = 1 << 27,
	FUNCTION_NUMBER_MASK = FUNCTION_RESUMES_GOROUTINE - 1,

	MAX_FRAGMENT_ID = (1 << 25) - 1,
};

struct function_record {
	struct code_address entry;
	const char *region; /* its name, if --within matches it */
};

/* A stretch has one too. Its points are all those from it to the end of its leg. */
struct fragment_record {
	uint64_t pc, hash;
	const char *inlined_region; /* a function of --within that was inlined into it */
	uint32_t mapping;           /* as the recorder numbers them */
	uint32_t known_mapping;     /* as the family does */
	uint32_t function;
	uint32_t first_instruction, first_point;
	uint32_t shape;
	uint32_t original; /* the fragment that a stretch is a part of; or its own id */
	uint32_t parent;   /* of a detour, which is counted in its place */
	uint16_t inlined_offset;
	uint8_t count, point_count;
};

/*
 * Set the first two members, and zero the rest. All functions need it, since trails are read
 * meanwhile.
 */
struct code_records {
	pthread_mutex_t lock;
	bool follows_calls; /* or else no function is known */
	struct key_table fragment_keys, function_keys;
	u32_array ids;                           /* by fragment key */
	struct key_table sites;                  /* of calls; each key is a struct code_address */
	ARRAY(struct fragment_record) fragments; /* from 1 */
	ARRAY(struct point_record) points;       /* from 1 */
	ARRAY(struct function_record) functions;
	ARRAY(struct instruction_record) instructions;
};

/*
 * Equal code from one source gets one number. `record` has its address, mappings, function and
 * inlined region. Gives 0 when memory or the numbers run out.
 */
uint32_t code_records_add_fragment(struct code_records *records, const struct passage *passage,
				   struct fragment_record record, uint64_t source_key);

/* Gives each stretch its id. Their ways must be numbered. */
bool code_records_add_route(struct code_records *records, struct stretch *stretches, size_t count);

/* These give KEY_NONE when memory runs out. */
uint32_t code_records_add_function(struct code_records *records, struct function_record function,
				   uint32_t flags, uint64_t source_key);
uint32_t code_records_add_site(struct code_records *records, struct code_address site);

/* As a number that has an entry, also for unbounded code. */
uint32_t code_records_function_of(struct code_records *records,
				  const struct fragment_record *fragment);

/* A process can write anything into its shares, so this returns NULL for an invalid number. */
const struct fragment_record *code_records_fragment(const struct code_records *records,
						    uint32_t number);

/* The stretch that follows within its leg, or 0. */
uint32_t code_records_next_in_leg(const struct code_records *records, uint32_t stretch);

/* How many of a fragment's instructions end by an offset. */
uint32_t code_records_count_before(const struct code_records *records,
				   const struct fragment_record *fragment, uint32_t offset);

/* The price of a fragment's first instructions. */
uint32_t code_records_cycles_before(const struct code_records *records,
				    const struct fragment_record *fragment, uint32_t count);

/* Where one of a fragment's instructions is. A number past the last gives its end. */
struct code_address code_records_address(const struct code_records *records, uint32_t fragment,
					 uint32_t instruction);

/* The branch from a point to a fragment. Either may be 0, which stands for the kernel. */
struct step_branch code_records_branch(const struct code_records *records, uint32_t point,
				       uint32_t fragment, uint64_t prediction);

static inline const struct function_record *
code_records_function(const struct code_records *records, uint32_t function)
{
	return &records->functions.items[function & FUNCTION_NUMBER_MASK];
}

static inline bool is_taken_branch(const struct point_record *point)
{
	return point->type && point->type != BRANCH_SYSCALL;
}

/* Where code has no bounds, nothing tells one function from another. */
static inline bool are_one_function(uint32_t a, uint32_t b)
{
	return !((a ^ b) & ~(uint32_t)FUNCTION_IS_STUB) || a & b & FUNCTION_IS_UNBOUNDED;
}

static inline struct code_address start_of(const struct fragment_record *fragment)
{
	return (struct code_address){ .address = fragment->pc, .mapping = fragment->mapping };
}

void code_records_free(struct code_records *records);

#endif
