/* SPDX-License-Identifier: MIT */
#include "addresses.h"

#include <inttypes.h>
#include <stdio.h>

#include "print.h"

static void read_objects(struct addresses *addresses, const struct tables *tables)
{
	struct table table = table_of(tables, TABLE_OBJECTS);
	size_t string_count = tables->rows[TABLE_STRINGS];
	const uint64_t *oids = integers_32(table, "oids", NULL);
	const uint64_t *opth = integers_below(table, "opth", NULL, string_count);
	const uint64_t *oanc = integers_below(table, "oanc", NULL, string_count + 1);
	struct cursor obid = columns_open(&tables->columns, "obid");

	addresses->objects = arena_array(tables->arena, table.rows, sizeof(*addresses->objects));
	for (size_t row = 0; row < table.rows; row++) {
		addresses->objects[row] = (struct object_name){
			.id = oids[row],
			.path = tables->strings[opth[row] + 1],
			.anchor = tables->strings[oanc[row]],
			.build_id = build_id_read(&obid),
		};
	}
	cursor_expect_end(&obid);
}

static void read_slots(struct addresses *addresses, const struct tables *tables)
{
	struct table table = table_of(tables, TABLE_SLOTS);

	addresses->lobj = integers_below(table, "lobj", NULL, tables->rows[TABLE_OBJECTS]);
	addresses->loff = integers(table, "loff", NULL);
	addresses->llen = integers(table, "llen", NULL);
	addresses->lflg = integers_32(table, "lflg", NULL);
}

static void read_bindings(struct addresses *addresses, const struct tables *tables)
{
	struct table table = table_of(tables, TABLE_BINDINGS);
	const uint64_t *bpid = integers_32(table, "bpid", NULL);
	const uint64_t *bslt = integers_below(table, "bslt", NULL, tables->rows[TABLE_SLOTS]);
	const uint64_t *bsta = integers(table, "bsta", bslt);

	for (size_t row = 0; row < table.rows; row++) {
		struct key key = { { bpid[row], bslt[row] } };

		map_put(&addresses->starts, tables->arena, key,
			arena_copy(tables->arena, &bsta[row], sizeof(*bsta)));
	}
}

static void read_sites(struct addresses *addresses, const struct tables *tables)
{
	struct table table = table_of(tables, TABLE_SITES);
	const uint64_t *tslt = integers_below(table, "tslt", NULL, tables->rows[TABLE_SLOTS] + 1);
	const uint64_t *tdsp = integers(table, "tdsp", NULL);

	addresses->sites = arena_array(tables->arena, table.rows, sizeof(*addresses->sites));
	for (size_t row = 0; row < table.rows; row++)
		addresses->sites[row] = (struct address){ tslt[row], tdsp[row] };
}

const struct addresses *addresses_read(const struct tables *tables)
{
	struct addresses *addresses = arena_array(tables->arena, 1, sizeof(*addresses));

	read_objects(addresses, tables);
	read_slots(addresses, tables);
	read_bindings(addresses, tables);
	read_sites(addresses, tables);
	return addresses;
}

static uint64_t start_of(const struct addresses *addresses, struct address address, uint64_t pid)
{
	if (address.slot == 0)
		return 0;

	const uint64_t *start =
		map_get(&addresses->starts, (struct key){ { pid, address.slot - 1 } });

	return start ? *start : 0;
}

uint64_t address_at_run_time(const struct addresses *addresses, struct address address,
			     uint64_t pid)
{
	return start_of(addresses, address, pid) + address.displacement;
}

void address_print(const struct addresses *addresses, struct address address, uint64_t pid)
{
	print_number(address_at_run_time(addresses, address, pid));
	if (address.slot == 0)
		return;

	uint64_t row = address.slot - 1;

	printf("@%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",%" PRIx64 ",=",
	       start_of(addresses, address, pid), addresses->llen[row], addresses->loff[row],
	       addresses->lflg[row]);
	print_text_digits(addresses->objects[addresses->lobj[row]].path);
}
