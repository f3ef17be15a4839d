/* SPDX-License-Identifier: MIT */
/* The decoding of one chunk, as a job that any thread can run. */
#ifndef FORMAT_READ_CHUNK_JOB_H
#define FORMAT_READ_CHUNK_JOB_H

#include "base/workers.h"
#include "format/columns/object_codec.h"
#include "format/container/chunk_stream.h"
#include "format/read/batch_counts.h"
#include "format/read/records.h"

/* What is to be decoded of each batch, beyond its summary. Zeroed, it is nothing. */
struct decoding {
	const struct counting_options *counting; /* NULL unless its branches are to be counted */
	enum record_detail records;
	bool sums_plain_samples; /* so where batch_is_plain() holds, its IPs come in place of
				    records */
	bool (*needs_samples)(
		const struct pebt_recording *recording); /* if set, it may overrule that */
	bool needs_chains;          /* so a batch that has none gives no records */
	uint64_t left_out_events;   /* those that have any of these details */
	unsigned parts;             /* enum batch_part */
	enum stack_keeping keeping; /* what suffices of an input that is imported for this pass */
	bool checks_everything;     /* needs RECORDS_WHOLE */
};

/* Chooses among samples. Its functions may be called from any thread. */
struct scan_filter {
	bool (*wants_recording)(const void *context, const uint8_t *id);

	/* Returns false only if the filter would certainly keep none of the chunk's samples. */
	bool (*may_keep)(const void *context, const struct summary *summary,
			 const struct pebt_recording *recording);

	/* Narrows a batch that may_keep() has passed. `trace` is the number of its input. */
	int (*narrow)(const void *context, struct batch *batch, uint32_t trace,
		      struct pebt_error *err);
	const void *context;
};

struct scan_settings {
	struct decoding decoding;
	const struct scan_filter *filter; /* may be NULL */
	unsigned threads;
	bool needs_sideband;    /* even from a chunk whose samples are all left out */
	bool needs_every_chunk; /* even the chunks of an unwanted recording */
	bool skips_contents;    /* do not read objects' embedded contents */
};

struct chunk_job {
	struct job job;
	const struct scan_settings *settings;
	const char *file;
	uint32_t trace;

	struct chunk chunk;
	bool is_heavy;    /* it may hold a lot of memory */
	bool is_unwanted; /* a data chunk, of which only the summary was read */
	struct column_reader columns;
	struct batch batch;
	struct object_chunk object;
	struct records *records;
	struct batch_counts counts;
	struct ip_sums ips;
	bool has_records;
	bool is_summed; /* its IPs stand for its records */
	int result;     /* of reading the chunk, and then of decoding it */
	struct pebt_error error;
	struct chunk_job *next_spare;
};

/* NULL when memory runs out. */
struct chunk_job *chunk_job_create(const struct scan_settings *settings);

/* Adds the chunk's position to the message of a failure. */
int chunk_job_blame(const struct chunk_job *job, int result, struct pebt_error *err);

/* Reads the named column of a chunk that has no other column of interest. */
int chunk_job_read_column(struct chunk_job *job, const char *name, struct cursor *bytes,
			  struct pebt_error *err);

/* NULL is allowed. */
void chunk_job_destroy(struct chunk_job *job);

#endif
