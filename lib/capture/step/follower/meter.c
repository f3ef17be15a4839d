/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/meter.h"

#include <pebt/sample.h>

#include "base/numbers.h"
#include "capture/step/costs/system_calls.h"
#include "capture/step/runtime/accesses.h"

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
		contexts_add_work(&meter->callers->contexts, path, work, count);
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

static void take_sample(struct meter *meter, const struct tally *tally, uint64_t instruction,
			struct sampled_access sample)
{
	struct code_records *records = meter->callers->records;

	begin_sample_period(meter);
	if (meter->callers->has_regions && !tally->region)
		return;
	sample.region = tally->region;
	pthread_mutex_lock(&records->lock);
	sample.at =
		code_records_address(records, (uint32_t)(instruction >> 32), (uint32_t)instruction);
	pthread_mutex_unlock(&records->lock);
	if (!array_append(&meter->samples, sample))
		fail(meter);
}

static ALWAYS_INLINE void take_miss(struct meter *meter, struct worksite at, uint64_t address,
				    bool is_store, bool is_foreseen)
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
		take_sample(meter, at.tally, at.instruction,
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

void meter_number_target(struct meter *meter, struct tally *tally, struct edge *edge)
{
	const struct sum_key source = { .first = edge_source(edge) };

	if (!meter->simulates || edge->ending != ENDS_INDIRECTLY)
		return;
	edge->ending = (uint8_t)(ENDS_INDIRECTLY + sums_get(&tally->targets, source) %
							   (UINT8_MAX + 1 - ENDS_INDIRECTLY));
	sums_add(&tally->targets, source, 1);
	meter->callers->contexts.failed |= tally->targets.failed;
}

static ALWAYS_INLINE uint32_t outcome_of(const struct edge *edge)
{
	return (uint32_t)edge->instructions << 8 | edge->ending;
}

static ALWAYS_INLINE uint32_t step_of(const struct edge *edge)
{
	return (uint32_t)edge->shape << 16 | outcome_of(edge);
}

/*
 * If an earlier way out was expected, that branch was wrongly taken for taken. Otherwise the edge's
 * own was mispredicted, and this gives true. Of new code, the predictor expects no branch to be
 * taken.
 */
static bool take_mispredict(struct meter *meter, struct tally *tally, const struct edge *edge,
			    uint32_t expected, uint64_t path)
{
	uint32_t instructions = expected >> 8;
	bool is_own = !expected || instructions + edge_is_branch(edge) > edge->instructions;
	const struct worksite at = { .tally = tally,
				     .instruction = pack_pair(
					     edge_source(edge),
					     (is_own ? edge->instructions : instructions) - 1) };

	if (is_own && (edge->ending == ENDS_SURELY || !edge_is_branch(edge)))
		return false;
	charge(meter, metered_at(meter, at), path, WORK_MISPREDICT, 1);
	if (is_own)
		sums_add(&tally->mispredicts, (struct sum_key){ .first = edge->key }, 1);
	return is_own;
}

/* Gives whether the edge's own branch was mispredicted. */
static bool predict(struct meter *meter, struct tally *tally, const struct edge *edge,
		    uint64_t path)
{
	uint32_t expected = predictor_take(&meter->predictor, edge_source(edge), outcome_of(edge));

	return expected != outcome_of(edge) && take_mispredict(meter, tally, edge, expected, path);
}

uint64_t meter_take_edge(struct meter *meter, struct tally *tally, const struct edge *edge)
{
	bool is_mispredicted;

	if (!meter->simulates)
		return 0;
	is_mispredicted = predict(meter, tally, edge, callers_path(meter->callers));
	predictor_follow(&meter->predictor, step_of(edge));
	return is_mispredicted ? PEBT_BRANCH_MISPREDICTED : PEBT_BRANCH_PREDICTED;
}

static uint64_t path_before(const struct block *block, size_t step)
{
	return block->transfers[block->steps[step].transfers_before].path;
}

/* The hits are sorted out first, so that the CPU need not guess which accesses they are. */
static void take_accesses(struct meter *meter, struct tally *tally, const struct block *block,
			  size_t first)
{
	const struct cache cache = meter->caches.levels[0];
	const struct trail_entry *entries = block->entries + first;
	uint64_t accesses = block->groups[first / GROUP_SIZE].accesses, misses = 0;
	uint64_t addresses[GROUP_SIZE];

	if (block->size - first < GROUP_SIZE)
		accesses &= (UINT64_C(1) << (block->size - first)) - 1;
	for (; accesses; accesses &= accesses - 1) {
		size_t i = (size_t)__builtin_ctzll(accesses);

		addresses[i] = touch(&cache, entries[i]);
		misses |= (uint64_t)(addresses[i] != 0) << i;
	}
	for (; misses; misses &= misses - 1) {
		size_t i = (size_t)__builtin_ctzll(misses), step = block_step_of(block, first + i);
		const struct worksite at = { .tally = tally,
					     .instruction =
						     pack_pair(edge_source(block->steps[step].edge),
							       access_instruction(entries[i])),
					     .path = path_before(block, step) };

		take_miss(meter, at, addresses[i], access_use(entries[i]) == ACCESS_STORE,
			  access_use(entries[i]) == ACCESS_PREFETCH);
	}
}

/* A copy of the predictor can stay in registers. */
static void take_edges(struct meter *meter, struct tally *tally, const struct block *block)
{
	struct predictor predictor = meter->predictor;

	for (size_t i = 0, count = block->step_count; i < count; i++) {
		const struct edge *edge = block->steps[i].edge;

		if (UNLIKELY(!predictor_is_sure(&predictor, edge_source(edge), outcome_of(edge)))) {
			memcpy(meter->predictor.histories, predictor.histories,
			       sizeof(predictor.histories));
			predict(meter, tally, edge, path_before(block, i));
		}
		predictor_follow(&predictor, step_of(edge));
	}
	memcpy(meter->predictor.histories, predictor.histories, sizeof(predictor.histories));
}

void meter_take_block(struct meter *meter, struct tally *tally, struct block *block,
		      size_t transfer_count)
{
	block->transfers[transfer_count].path = callers_path(meter->callers);
	for (size_t first = 0; first < block->size; first += GROUP_SIZE)
		take_accesses(meter, tally, block, first);
	take_edges(meter, tally, block);
}

void meter_forget(struct meter *meter)
{
	/* A new thread has nothing to forget, and its tables take no memory until they are used. */
	if (!meter->predictor.base_used)
		return;
	predictor_forget(&meter->predictor);
	caches_forget(&meter->caches);
}

void meter_free(struct meter *meter)
{
	caches_free(&meter->caches);
	predictor_free(&meter->predictor);
	array_free(&meter->samples);
}
