/* SPDX-License-Identifier: MIT */
/* "Addresses": the objects, slots, bindings and sites of a data chunk. */
#ifndef REFERENCE_ADDRESSES_H
#define REFERENCE_ADDRESSES_H

#include "objects.h"
#include "tables.h"

struct address {
	uint64_t slot; /* →? slots */
	uint64_t displacement;
};

struct addresses {
	struct object_name *objects;
	const uint64_t *lobj, *loff, *llen, *lflg;
	struct map starts; /* from a pid and a slot to its last bsta */
	struct address *sites;
};

const struct addresses *addresses_read(const struct tables *tables);

uint64_t address_at_run_time(const struct addresses *addresses, struct address address,
			     uint64_t pid);

/* The run-time address; with a slot, "@start,length,offset,flags,=path" follows. */
void address_print(const struct addresses *addresses, struct address address, uint64_t pid);

#endif
