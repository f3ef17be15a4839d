/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/meter.h"

#include <pebt/sample.h>

#include "base/numbers.h"
#include "capture/step/costs/system_calls.h"
#include "capture/step/runtime/accesses.h"

enum {
	OUTCOME_TARGET_BITS = 24,
};

/* Where some work is done, and on whose behalf. */
struct worksite {
	struct tally *tally;
	uint64_t instruction; /* its key */
	uint64_t path;        /* of its context, or 0 */
};

static void fail(struct meter *meter)
{
	meter->callers->contexts.failed = true;
}

/* NULL when memory runs out. */
static ALWAYS_INLINE struct metered_instruction *metered_at(struct meter *meter, struct worksite at)
{
	uint32_t number = key_table_add(&at.tally->metered_keys, &at.instruction);

	if (UNLIKELY(number >= at.tally->metered.count) &&
	    (number == KEY_NONE || !array_extend(&at.tally->metered, number + 1))) {
		fail(meter);
		return NULL;
	}
	return &at.tally->metered.items[number];
}

static ALWAYS_INLINE void charge(struct meter *meter, struct metered_instruction *metered,
				 uint64_t path, enum work work, uint64_t count)
{
	if (!metered)
		return;
	metered->counts[work - FIRST_METERED_WORK] += count;
	if (path)
		callers_charge_work(meter->callers, path, work, count);
}

/* Each run of so many misses has its sample at a random place. The seed is fixed. */
static void begin_sample_period(struct meter *meter)
{
	uint32_t place;

	meter->random = meter->random * 6364136223846793005 + 1442695040888963407;
	place = (uint32_t)(meter->random >> 32) % MISS_SAMPLE_PERIOD;
	meter->until_sample = meter->after_sample + place + 1;
	meter->after_sample = MISS_SAMPLE_PERIOD - 1 - place;
}

bool meter_simulate(struct meter *meter, const struct model_sizes *sizes)
{
	meter->simulates = true;
	begin_sample_period(meter);
	return caches_init(&meter->caches, sizes) &&
	       predictor_init(&meter->predictor, sizes->of[PREDICTOR_SIZE]);
}

static void take_sample(struct meter *meter, struct worksite at, struct sampled_access sample)
{
	struct code_records *records = meter->callers->records;

	begin_sample_period(meter);
	if (meter->callers->has_regions && !at.tally->region)
		return;
	sample.region = at.tally->region;
	pthread_mutex_lock(&records->lock);
	sample.at = code_records_address(records, (uint32_t)(at.instruction >> 32),
					 (uint32_t)at.instruction);
	pthread_mutex_unlock(&records->lock);
	if (!array_append(&meter->samples, sample))
		fail(meter);
}

static void take_miss(struct meter *meter, struct worksite at, uint64_t address, bool is_store,
		      bool is_foreseen)
{
	struct metered_instruction *metered = metered_at(meter, at);
	uint64_t line = address >> LINE_SHIFT;
	enum work work;

	if (!metered)
		return;
	work = caches_serve_miss(&meter->caches, line, &metered->stride, is_foreseen);
	charge(meter, metered, at.path, work, 1);
	if (is_store && work_prices[work].counts_as & 1 << COST_LLC_MISSES) {
		if (caches_take_new_page(&meter->caches, line))
			charge(meter, metered, at.path, WORK_NEW_PAGE, 1);
		meter->callers->contexts.failed |= meter->caches.failed;
	}
	if (UNLIKELY(!--meter->until_sample))
		take_sample(meter, at,
			    (struct sampled_access){ .data.address = address,
						     .work = (uint16_t)work,
						     .is_store = is_store });
}

/* Gives the address that missed the first cache, or 0. An access of two lines misses only once. */
static ALWAYS_INLINE uint64_t touch(const struct cache *first, struct trail_entry access)
{
	uint64_t address = access_address(access), line = address >> LINE_SHIFT;
	uint64_t missed = cache_touch(first, line) ? 0 : address;

	if (UNLIKELY((address + access_size(access) - 1) >> LINE_SHIFT != line) &&
	    !cache_touch(first, line + 1) && !missed)
		missed = (line + 1) << LINE_SHIFT;
	return missed;
}

/* A CPU knows from the start how long a string is, and fetches ahead. */
static void take_string_access(struct meter *meter, struct worksite at, struct trail_entry access)
{
	uint64_t end = access_address(access), bytes = meter->unfinished.string_bytes;

	for (uint64_t address = end - min_u64(bytes, end); address < end;
	     address = (address | (CACHE_LINE - 1)) + 1)
		if (!cache_touch(meter->caches.levels, address >> LINE_SHIFT))
			take_miss(meter, at, address, access_size(access) > 1, bytes > CACHE_LINE);
}

static void take_access(struct meter *meter, struct worksite at, struct trail_entry access)
{
	enum access_use use = access_use(access);
	uint64_t missed;

	if (use == ACCESS_STRING)
		take_string_access(meter, at, access);
	else if ((missed = touch(meter->caches.levels, access)))
		take_miss(meter, at, missed, use == ACCESS_STORE, use == ACCESS_PREFETCH);
}

static void take_string(struct meter *meter, struct worksite at, uint32_t value, uint32_t count)
{
	struct unfinished_work *unfinished = &meter->unfinished;
	uint32_t elements =
		unfinished->string == at.instruction ? unfinished->string_count - count : 0;
	bool compares = value & STRING_COMPARES;

	unfinished->string = value & STRING_HAS_ENDED ? 0 : at.instruction;
	unfinished->string_count = count;
	if (!(value & STRING_HAS_ENDED))
		return;
	unfinished->string_bytes = (uint64_t)elements << (value & STRING_ELEMENT_BITS);
	charge(meter, metered_at(meter, at), at.path,
	       compares ? WORK_STRING_COMPARISON : WORK_STRING_LINE,
	       compares ? elements : (unfinished->string_bytes + CACHE_LINE - 1) / CACHE_LINE);
}

/* The call is made by the last instruction of the fragment, and is a callee of its function. */
static void charge_system_call(struct meter *meter, struct tally *tally, uint32_t fragment,
			       enum work work, uint64_t count)
{
	struct code_records *records = meter->callers->records;
	uint32_t number = meter->unfinished.system_call;
	const struct function_record function = { .entry = { .address = system_call_address(number),
							     .mapping = SYSTEM_CALLS_MAPPING } };
	struct transfer transfer = { .is_to_entry = work < WORK_KERNEL_LINE };

	sums_add(&tally->system_calls, (struct sum_key){ .first = number, .second = work },
		 (int64_t)count);
	if (!callers_path(meter->callers))
		return;
	pthread_mutex_lock(&records->lock);
	transfer.function = code_records_add_function(records, function, 0, SYSTEM_CALLS_MAPPING);
	transfer.site =
		code_records_add_site(records, code_records_address(records, fragment, UINT32_MAX));
	pthread_mutex_unlock(&records->lock);
	if (transfer.function == KEY_NONE || transfer.site == KEY_NONE)
		fail(meter);
	else
		callers_charge_callee(meter->callers, transfer, work, count);
}

static void take_result(struct meter *meter, struct tally *tally, uint32_t fragment, int32_t result)
{
	if (result <= 0 || !system_call_moves_bytes(meter->unfinished.system_call))
		return;
	charge_system_call(meter, tally, fragment, WORK_KERNEL_BYTE, (uint64_t)result);
	charge_system_call(meter, tally, fragment, WORK_KERNEL_LINE,
			   ((uint64_t)result + CACHE_LINE - 1) / CACHE_LINE);
}

void meter_take_entry(struct meter *meter, struct tally *tally, uint32_t fragment,
		      struct trail_entry entry)
{
	enum trail_kind kind = entry.what >> TRAIL_KIND_SHIFT;
	uint32_t value = entry.what & TRAIL_VALUE_MASK;
	const struct worksite at = { .tally = tally,
				     .instruction = pack_pair(
					     fragment, kind == TRAIL_STRING
							       ? value >> STRING_INSTRUCTION_SHIFT
							       : access_instruction(entry)),
				     .path = callers_path(meter->callers) };

	if (kind == TRAIL_SIGNAL)
		meter->interrupted = meter->unfinished;
	if (kind == TRAIL_SIGNAL_RETURN)
		meter->unfinished = meter->interrupted;
	if (!fragment)
		return;
	if (kind == TRAIL_SYSCALL) {
		meter->unfinished.system_call =
			(uint32_t)min_u64(entry.detail, SYSTEM_CALL_COUNT - 1);
		charge_system_call(meter, tally, fragment,
				   system_call_work(meter->unfinished.system_call), 1);
	} else if (kind == TRAIL_RESULT) {
		take_result(meter, tally, fragment, (int32_t)entry.detail);
	} else if (kind == TRAIL_STRING) {
		take_string(meter, at, value, entry.detail);
	} else if (kind == TRAIL_ACCESS && meter->simulates) {
		take_access(meter, at, entry);
	}
}

/* Outcomes are in the order of their fragment's ways out. A return's target is always known. */
static ALWAYS_INLINE uint32_t outcome_of(const struct edge *edge)
{
	uint32_t target = edge->is_indirect ? edge_target(edge) % (1U << OUTCOME_TARGET_BITS) : 0;

	return (2U * edge->instructions + !edge->is_branch) << OUTCOME_TARGET_BITS | target;
}

/*
 * If an earlier way out was expected, that branch was wrongly taken for taken. Otherwise the edge's
 * own was mispredicted, and this gives true. Of new code, the predictor expects no branch to be
 * taken.
 */
static bool take_mispredict(struct meter *meter, struct tally *tally, const struct edge *edge,
			    uint32_t expected, uint64_t path)
{
	uint32_t way = expected >> OUTCOME_TARGET_BITS;
	bool is_own = !expected || way >= outcome_of(edge) >> OUTCOME_TARGET_BITS;
	const struct worksite at = { .tally = tally,
				     .instruction = pack_pair(
					     edge_source(edge),
					     (is_own ? edge->instructions : way / 2) - 1) };

	if (is_own && !edge->is_conditional && !edge->is_indirect)
		return false;
	charge(meter, metered_at(meter, at), path, WORK_MISPREDICT, 1);
	if (is_own)
		sums_add(&tally->mispredicts, (struct sum_key){ .first = edge->key }, 1);
	return is_own;
}

/* Gives what the predictor expected, which is the edge's own outcome if there was no other. */
static ALWAYS_INLINE uint32_t predict(struct predictor *predictor, const struct edge *edge)
{
	uint32_t outcome = outcome_of(edge);
	uint32_t expected =
		edge->is_only_way ? outcome : predictor_take(predictor, edge_source(edge), outcome);

	predictor_follow(predictor, edge->key);
	return expected;
}

uint64_t meter_take_edge(struct meter *meter, struct tally *tally, const struct edge *edge)
{
	uint32_t expected;

	if (!meter->simulates)
		return 0;
	expected = predict(&meter->predictor, edge);
	return expected != outcome_of(edge) && take_mispredict(meter, tally, edge, expected,
							       callers_path(meter->callers))
		       ? PEBT_BRANCH_MISPREDICTED
		       : PEBT_BRANCH_PREDICTED;
}

static uint64_t path_before(const struct block *block, size_t entry)
{
	return block->transfers[block->transfers_before[entry]].path;
}

/* The hits are sorted out first, so that the CPU need not guess which accesses they are. */
static void take_accesses(struct meter *meter, struct tally *tally, const struct block *block)
{
	const struct cache first = meter->caches.levels[0];
	struct {
		uint64_t address;
		size_t access;
	} misses[BLOCK_ACCESSES + 1];
	size_t count = 0;

	for (size_t i = 0, end = block_access_count(block); i < end; i++) {
		misses[count].address = touch(&first, block->accesses[i]);
		misses[count].access = i;
		count += misses[count].address != 0;
	}
	for (size_t i = 0; i < count; i++) {
		const struct trail_entry access = block->accesses[misses[i].access];
		size_t entry = block->entries_before[misses[i].access];
		const struct worksite at = { .tally = tally,
					     .instruction =
						     pack_pair(edge_source(block->edges[entry]),
							       access_instruction(access)),
					     .path = path_before(block, entry) };

		take_miss(meter, at, misses[i].address, access_use(access) == ACCESS_STORE,
			  access_use(access) == ACCESS_PREFETCH);
	}
}

void meter_take_block(struct meter *meter, struct tally *tally, struct block *block,
		      size_t transfer_count)
{
	block->transfers[transfer_count].path = callers_path(meter->callers);
	take_accesses(meter, tally, block);
	for (size_t i = 0; i < block->size; i++) {
		const struct edge *edge = block->edges[i];
		uint32_t expected = predict(&meter->predictor, edge);

		if (UNLIKELY(expected != outcome_of(edge)))
			take_mispredict(meter, tally, edge, expected, path_before(block, i));
	}
}

void meter_free(struct meter *meter)
{
	caches_free(&meter->caches);
	predictor_free(&meter->predictor);
	array_free(&meter->samples);
}
