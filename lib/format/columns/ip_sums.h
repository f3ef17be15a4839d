/* SPDX-License-Identifier: MIT */
/* How often each IP of a chunk was sampled. See "Sums of IPs" in format-spec/. */
#ifndef FORMAT_COLUMNS_IP_SUMS_H
#define FORMAT_COLUMNS_IP_SUMS_H

#include "base/key_table.h"
#include "format/columns/schema.h"
#include "format/columns/summary.h"

/* An address as a slot and the distance from its start. Slot 0 is unmapped, and starts at 0. */
struct slot_address {
	uint64_t slot, displacement;
};

struct ip_tally {
	struct slot_address at;
	uint64_t count, weight;
	uint32_t event;
	bool is_exact;
};

/* Zeroed, it is empty. */
struct ip_sums {
	ARRAY(struct ip_tally) tallies;
	struct key_table keys;
	/* Samples are added in groups, so that their cache misses overlap. */
	struct ip_tally waiting[KEY_GROUP_SIZE];
	size_t waiting_count;
};

/* These give false when memory runs out. Flush before `tallies` is read. */
bool ip_sums_flush(struct ip_sums *sums);

static inline bool ip_sums_add(struct ip_sums *sums, struct ip_tally sample)
{
	sums->waiting[sums->waiting_count++] = sample;
	return sums->waiting_count < KEY_GROUP_SIZE || ip_sums_flush(sums);
}

/* Whether a chunk may store them. Its contexts must be in `tables`. */
bool ip_sums_apply(const struct tables *tables, const struct summary *summary);
bool ip_sums_store(const struct ip_sums *sums, const struct summary *summary,
		   struct tables *tables);
/* Sets `tallies` from the table, and checks their totals against the summary. */
int ip_sums_load(struct ip_sums *sums, const struct summary *summary, const struct tables *tables,
		 struct pebt_error *err);
/* Whether two lists have the same tallies, in any order. Only the first needs its keys. */
bool ip_sums_agree(const struct ip_sums *added, const struct ip_sums *loaded);

void ip_sums_clear(struct ip_sums *sums);
void ip_sums_free(struct ip_sums *sums);

#endif
