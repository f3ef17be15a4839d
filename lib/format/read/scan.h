/* SPDX-License-Identifier: MIT */
/* Decodes the chunks of one trace on all cores, and hands them out in order. */
#ifndef FORMAT_READ_SCAN_H
#define FORMAT_READ_SCAN_H

#include "format/read/catalog.h"
#include "format/read/chunk_job.h"

/* Lives until the next item is asked for. */
struct scan_item {
	struct batch *batch;         /* NULL for a chunk that gave no records */
	struct records *records;     /* if the settings ask for them; positioned at the first */
	struct batch_counts *counts; /* if the settings ask for them */
	const struct ip_sums *ips;   /* if the counts want them, or they stand for the records */
	uint64_t offset;
	uint64_t
		gaps; /* the caller's: it rises wherever a batch does not follow on from the last */
};

struct scan_tally {
	struct format_version version;
	uint64_t bytes, chunks;
	uint64_t unknown_chunks;
	uint64_t lost_bytes;
	uint64_t lost_samples; /* as far as the end marker's total shows */
	bool is_cut;           /* the end is missing, so the loss is unknown */
	bool is_broken;        /* the caller's: it was cut short or damaged, and a note said how */
};

struct scan;

/* Takes over `input`, even on failure. `trace` tells its objects from those of other inputs. */
int scan_open(struct input *input, struct catalog *catalog, uint32_t trace,
	      const struct scan_settings *settings, struct scan **scan, struct pebt_error *err);

/* Gives 1, or 0 at the end. After -PEBT_ECORRUPT or -PEBT_ETRUNCATED it may be called again. */
int scan_next(struct scan *scan, struct scan_item *item, struct pebt_error *err);

struct scan_tally scan_tally(const struct scan *scan);
void scan_close(struct scan *scan);

#endif
