/* SPDX-License-Identifier: MIT */
/* The benchmarks of a history's last trace, for the services that chart them. */
#ifndef EXPORT_DASHBOARDS_H
#define EXPORT_DASHBOARDS_H

#include "compare/history.h"

/* In version 0 or 1 of the Bencher Metric Format. */
void put_for_bencher(struct buffer *out, const struct history *history, unsigned version);

/* For github-action-benchmark's tool `customSmallerIsBetter`. */
void put_for_github_action(struct buffer *out, const struct history *history);

#endif
