/* SPDX-License-Identifier: MIT */
/* "Side-band": the records of a data chunk that are not samples. */
#ifndef REFERENCE_SIDEBAND_H
#define REFERENCE_SIDEBAND_H

#include "addresses.h"

enum {
	SIDEBAND_LOST_RECORDS = 6,
	SIDEBAND_LOST_SAMPLES = 7
};

/* The columns, under their names in the specification. */
struct sideband {
	size_t rows;
	const uint64_t *etyp, *epos, *ehas, *eflg, *etim, *ecpu, *epid, *etid, *eevt, *eppd, *eptd;
	const uint64_t *enam, *eobj, *esta, *elen, *eoff, *epro, *emfl, *emaj, *emin, *eino, *egen;
	const uint64_t *ecnt, *eena, *erun;
};

const struct sideband *sideband_read(const struct tables *tables);
void sideband_print(const struct sideband *sideband, size_t row, const struct tables *tables,
		    const struct addresses *addresses);

#endif
