/* SPDX-License-Identifier: MIT */
/* "Sums of IPs", and awgt: caches that are worked out afresh from the samples, and compared. */
#ifndef REFERENCE_SUMS_H
#define REFERENCE_SUMS_H

#include "summary.h"

/* @events is what summary_check() returned. */
void sums_check(const struct tables *tables, const struct sample *samples,
		const struct event_totals *events);

#endif
