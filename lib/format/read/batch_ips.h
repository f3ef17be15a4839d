/* SPDX-License-Identifier: MIT */
/* Tallies the sampled IPs of one batch. It runs on a worker thread. */
#ifndef FORMAT_READ_BATCH_IPS_H
#define FORMAT_READ_BATCH_IPS_H

#include "base/key_table.h"
#include "format/read/batch_view.h"

struct ip_tally {
	struct slot_address at;
	uint64_t count, weight;
	uint32_t event;
	bool is_exact;
};

/* Zero it once; it can then be reused for each batch. */
struct batch_ips {
	ARRAY(struct ip_tally) tallies;
	struct key_table keys;
};

int batch_count_ips(struct batch *batch, struct batch_ips *ips, struct pebt_error *err);

/*
 * Gives 1 if its samples are plain: each has an IP and a period, and none has callers, counters, a
 * memory access, or an IP that may have to be rewound. Their tallies then stand for them.
 */
int batch_is_plain(struct batch *batch, struct pebt_error *err);

void batch_ips_free(struct batch_ips *ips);

#endif
