/* SPDX-License-Identifier: MIT */
/* The rules of the format that are too slow for every reader to check. */
#ifndef FORMAT_READ_BATCH_CHECK_H
#define FORMAT_READ_BATCH_CHECK_H

#include "format/read/records.h"

/* `records` must have decoded all of the batch. */
int batch_check(struct batch *batch, struct records *records, struct pebt_error *err);

#endif
