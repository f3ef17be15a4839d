/* SPDX-License-Identifier: MIT */
#include "sideband.h"

#include <stdio.h>

#include "fail.h"
#include "print.h"

/* The bits of ehas. */
enum {
	KNOWS_TIME,
	KNOWS_CPU,
	KNOWS_THREAD,
	KNOWS_EVENT,
	KNOWS_BIT_COUNT
};

static void check_rows(const struct sideband *sideband, const struct tables *tables)
{
	for (size_t row = 0; row < sideband->rows; row++) {
		if (row > 0 && sideband->epos[row] < sideband->epos[row - 1])
			fail("epos falls at row %zu", row);
		if (has_bit(sideband->ehas[row], KNOWS_EVENT))
			checked_index("eevt", sideband->eevt[row], tables->description.event_count);
	}
}

const struct sideband *sideband_read(const struct tables *tables)
{
	struct sideband *sideband = arena_array(tables->arena, 1, sizeof(*sideband));
	struct table table = table_of(tables, TABLE_SIDEBAND);
	const uint64_t *etyp = integers_32(table, "etyp", NULL);
	const uint64_t *eobj = integers_below(table, "eobj", etyp, tables->rows[TABLE_OBJECTS] + 1);

	sideband->rows = table.rows;
	sideband->etyp = etyp;
	sideband->epos = integers_below(table, "epos", NULL, tables->rows[TABLE_SAMPLES] + 1);
	sideband->ehas = integers_32(table, "ehas", NULL);
	sideband->eflg = integers_32(table, "eflg", NULL);
	sideband->etim = integers(table, "etim", etyp);
	sideband->ecpu = integers_32(table, "ecpu", NULL);
	sideband->epid = integers_32(table, "epid", etyp);
	sideband->etid = integers_32(table, "etid", etyp);
	sideband->eevt = integers(table, "eevt", NULL);
	sideband->eppd = integers_32(table, "eppd", etyp);
	sideband->eptd = integers_32(table, "eptd", etyp);
	sideband->enam = integers_below(table, "enam", etyp, tables->rows[TABLE_STRINGS] + 1);
	sideband->eobj = eobj;
	sideband->esta = integers(table, "esta", etyp);
	sideband->elen = integers(table, "elen", eobj);
	sideband->eoff = integers(table, "eoff", eobj);
	sideband->epro = integers_32(table, "epro", NULL);
	sideband->emfl = integers_32(table, "emfl", NULL);
	sideband->emaj = integers_32(table, "emaj", NULL);
	sideband->emin = integers_32(table, "emin", NULL);
	sideband->eino = integers(table, "eino", eobj);
	sideband->egen = integers(table, "egen", eobj);
	sideband->ecnt = integers(table, "ecnt", NULL);
	sideband->eena = integers(table, "eena", etyp);
	sideband->erun = integers(table, "erun", etyp);
	check_rows(sideband, tables);
	return sideband;
}

void sideband_print(const struct sideband *sideband, size_t row, const struct tables *tables,
		    const struct addresses *addresses)
{
	uint64_t known = sideband->ehas[row] & (POWER_OF_2(KNOWS_BIT_COUNT) - 1);
	uint64_t object = sideband->eobj[row];

	printf("sideband");
	print_number(sideband->etyp[row]);
	print_number(known);
	print_number(sideband->eflg[row]);
	print_number(has_bit(known, KNOWS_TIME) ? sideband->etim[row] : 0);
	print_number(has_bit(known, KNOWS_CPU) ? sideband->ecpu[row] : 0);
	print_number(has_bit(known, KNOWS_THREAD) ? sideband->epid[row] : 0);
	print_number(has_bit(known, KNOWS_THREAD) ? sideband->etid[row] : 0);
	print_number(has_bit(known, KNOWS_EVENT) ? sideband->eevt[row] : 0);
	print_number(sideband->eppd[row]);
	print_number(sideband->eptd[row]);
	print_text(tables->strings[sideband->enam[row]]);
	print_text(object == 0 ? NULL : addresses->objects[object - 1].path);
	print_number(sideband->esta[row]);
	print_number(sideband->elen[row]);
	print_number(sideband->eoff[row]);
	print_number(sideband->epro[row]);
	print_number(sideband->emfl[row]);
	print_number(sideband->emaj[row]);
	print_number(sideband->emin[row]);
	print_number(sideband->eino[row]);
	print_number(sideband->egen[row]);
	print_number(sideband->ecnt[row]);
	print_number(sideband->eena[row]);
	print_number(sideband->erun[row]);
	putchar('\n');
}
