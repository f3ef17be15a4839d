/* SPDX-License-Identifier: MIT */
#include "analysis/samples/memory_tally.h"

#include "model/data_source.h"
#include "model/samples.h"

static struct flag_count count_of(struct memory_flag flag, uint64_t samples)
{
	return (struct flag_count){ .known = flag.is_known ? samples : 0,
				    .found = flag.is_true ? samples : 0 };
}

struct memory_tally memory_tally_of(const struct pebt_sample *sample)
{
	struct data_source source = data_source_decode(sample->data_source);
	uint64_t samples = sample_repeats(sample);

	return (struct memory_tally){
		.tally = tally_of(samples, sample_weight(sample), 0,
				  saturating_multiply(sample->latency, samples)),
		.loads = source.is_load ? samples : 0,
		.stores = source.is_store ? samples : 0,
		.tlb_misses = count_of(source.misses_tlb, samples),
		.locked = count_of(source.is_locked, samples),
		.modified =
			count_of((struct memory_flag){ .is_known = source.snoop,
						       .is_true = source.snoop & SNOOP_MODIFIED },
				 samples),
	};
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
