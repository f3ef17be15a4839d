/* SPDX-License-Identifier: MIT */
/* Where the running kernel and its modules lie. The kernel sends no records about these. */
#ifndef CAPTURE_KERNEL_MAPS_H
#define CAPTURE_KERNEL_MAPS_H

#include "import/ingest.h"

/* Notes it if the addresses are hidden from this user. */
int kernel_maps_ingest(struct ingest *ingest, struct pebt_error *err);

#endif
