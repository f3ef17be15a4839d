/* SPDX-License-Identifier: MIT */
/* "The summary": it is worked out afresh from the records, and compared with the stored one. */
#ifndef REFERENCE_SUMMARY_H
#define REFERENCE_SUMMARY_H

#include "samples.h"
#include "sideband.h"

void summary_check(const struct tables *tables, const struct sample *samples,
		   const struct sideband *sideband);

#endif
