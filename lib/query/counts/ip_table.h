/* SPDX-License-Identifier: MIT */
/* Sampled IPs, which are kept as branches with no target. */
#ifndef QUERY_COUNTS_IP_TABLE_H
#define QUERY_COUNTS_IP_TABLE_H

#include "format/read/scan.h"
#include "query/counts/branch_table.h"
#include "query/naming/identity.h"

/*
 * Adds those that one event has in a batch: the exact ones to one table, and the rest to another,
 * which may be the same. False when memory runs out.
 */
bool ip_tables_add(struct branch_table *exact, struct branch_table *inexact,
		   struct identities *identities, const struct scan_item *item, uint32_t event);

#endif
