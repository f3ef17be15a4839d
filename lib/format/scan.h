/* SPDX-License-Identifier: MIT */
/* Decodes the chunks of one trace on all cores, and hands them out in order. */
#ifndef FORMAT_SCAN_H
#define FORMAT_SCAN_H

#include "base/input.h"
#include "format/batch.h"
#include "format/catalog.h"
#include "format/framing.h"

/* Work to be done on each batch, on any thread. States start zeroed, and are used again. */
struct scan_task {
	int (*run)(struct batch *batch, void *state, const void *settings, struct pebt_error *err);
	void (*free_state)(void *state);
	size_t state_size;
	const void *settings;
};

/* Lives until the next item is asked for. */
struct scan_item {
	struct batch *batch; /* NULL for a chunk that only added to the catalog */
	void *state;
};

struct scan;

/* Takes over `input`, even on failure. `task` may be NULL. */
int scan_open(struct input *input, struct catalog *catalog, const struct scan_task *task,
	      unsigned threads, struct scan **scan, struct pebt_error *err);

/* Gives 1, or 0 at the end. After -PEBT_ECORRUPT or -PEBT_ETRUNCATED it may be called again. */
int scan_next(struct scan *scan, struct scan_item *item, struct pebt_error *err);

struct format_version scan_version(const struct scan *scan);
uint64_t scan_bytes_read(const struct scan *scan);
void scan_close(struct scan *scan);

#endif
