/* SPDX-License-Identifier: MIT */
/* Sampled IPs, which are kept as branches with no target. */
#ifndef QUERY_COUNTS_IP_TABLE_H
#define QUERY_COUNTS_IP_TABLE_H

#include "format/read/scan.h"
#include "query/counts/branch_table.h"
#include "query/naming/identity.h"

enum ip_exactness {
	IPS_ALIKE,
	IPS_BY_EXACTNESS, /* the target's offset is 1 for an exact IP */
};

/* Adds those that one event has in a batch. False when memory runs out. */
bool ip_table_add(struct branch_table *table, struct identities *identities,
		  const struct scan_item *item, uint32_t event, enum ip_exactness exactness);

#endif
