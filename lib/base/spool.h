/* SPDX-License-Identifier: MIT */
/* A nameless scratch file, for data that must be read twice. Zeroed, it is created on first use. */
#ifndef BASE_SPOOL_H
#define BASE_SPOOL_H

#include "base/output.h"

struct spool {
	int fd;
	bool is_open;
};

/* Opens an output that appends to it, and whose `offset` is the place in the file. */
int spool_append(struct spool *spool, struct output *output, struct pebt_error *err);

void spool_close(struct spool *spool);

#endif
