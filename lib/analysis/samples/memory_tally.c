/* SPDX-License-Identifier: MIT */
#include "analysis/samples/memory_tally.h"

#include "base/error.h"
#include "model/data_source.h"
#include "model/samples.h"

/* Where each is in an access. A flag takes two bits: whether it is known, and whether it holds. */
enum {
	LOAD_SHIFT = 0,
	STORE_SHIFT = 1,
	TLB_MISS_SHIFT = 2,
	LOCKED_SHIFT = 4,
	MODIFIED_SHIFT = 6,
};

int refuse_memory_rows(struct pebt_error *err)
{
	return error_set(
		err, PEBT_EINVAL,
		"the memory samples fall in over %d places, which is more than pebt counts; "
		"select a part, as with --time or --one-in",
		MAX_MEMORY_ROWS);
}

static uint64_t bits_of(struct memory_flag flag)
{
	return flag.is_known | (uint64_t)flag.is_true << 1;
}

uint64_t access_of_sample(const struct pebt_sample *sample)
{
	struct data_source source = data_source_decode(sample->data_source);
	const struct memory_flag modified = { .is_known = source.snoop,
					      .is_true = source.snoop & SNOOP_MODIFIED };

	return min_u64(sample->latency, UINT64_MAX >> CHAR_BIT) << CHAR_BIT |
	       (uint64_t)source.is_load << LOAD_SHIFT | (uint64_t)source.is_store << STORE_SHIFT |
	       bits_of(source.misses_tlb) << TLB_MISS_SHIFT |
	       bits_of(source.is_locked) << LOCKED_SHIFT | bits_of(modified) << MODIFIED_SHIFT;
}

static struct flag_count count_of(uint64_t bits, uint64_t samples)
{
	return (struct flag_count){ .known = (bits & 1) * samples,
				    .found = (bits >> 1 & 1) * samples };
}

struct memory_tally access_tally(uint64_t access, uint64_t samples)
{
	return (struct memory_tally){
		.tally = tally_of(samples, 0, 0,
				  saturating_multiply(access_latency(access), samples)),
		.loads = (access >> LOAD_SHIFT & 1) * samples,
		.stores = (access >> STORE_SHIFT & 1) * samples,
		.tlb_misses = count_of(access >> TLB_MISS_SHIFT, samples),
		.locked = count_of(access >> LOCKED_SHIFT, samples),
		.modified = count_of(access >> MODIFIED_SHIFT, samples),
	};
}

struct memory_tally memory_tally_of(const struct pebt_sample *sample)
{
	struct memory_tally tally = access_tally(access_of_sample(sample), sample_repeats(sample));

	tally.tally.weight = sample_weight(sample);
	return tally;
}

static void add_flags(struct flag_count *sum, struct flag_count more)
{
	sum->known = saturating_add(sum->known, more.known);
	sum->found = saturating_add(sum->found, more.found);
}

void memory_tally_add(struct memory_tally *sum, const struct memory_tally *more)
{
	tally_add(&sum->tally, &more->tally);
	sum->loads = saturating_add(sum->loads, more->loads);
	sum->stores = saturating_add(sum->stores, more->stores);
	add_flags(&sum->tlb_misses, more->tlb_misses);
	add_flags(&sum->locked, more->locked);
	add_flags(&sum->modified, more->modified);
}

int memory_tally_compare(const struct memory_tally *a, const struct memory_tally *b)
{
	if (a->tally.cycles != b->tally.cycles)
		return compare_u64(b->tally.cycles, a->tally.cycles);
	if (a->modified.found != b->modified.found)
		return compare_u64(b->modified.found, a->modified.found);
	return compare_u64(b->tally.count, a->tally.count);
}
