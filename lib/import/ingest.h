/* SPDX-License-Identifier: MIT */
/*
 * The last step of every capture and import. It tracks processes from the side-band, resolves each
 * sample's addresses against the mappings at the sample's time, and writes samples and side-band.
 */
#ifndef IMPORT_INGEST_H
#define IMPORT_INGEST_H

#include "base/buffer.h"
#include "base/notes.h"
#include "format/write/writer.h"
#include "model/description.h"
#include "model/draft.h"
#include "model/processes.h"
#include "symbols/embed/embedder.h"
#include "symbols/unwind/frame_rules.h"
#include "symbols/unwind/unwind.h"

/* The name of an omission, as listed in a recording's description. */
#define DAMAGED_INPUT "damaged or missing parts of the imported file"

struct ingest {
	struct pebt_writer *writer;
	const struct notes *notes;
	struct description description;
	struct processes processes;

	/* A recorder sets these two, to open each file while it is sure to exist. */
	void (*open_mapped)(const struct sideband_draft *map, struct elf_file *file);
	void (*hold_jit_files)(const struct sideband_draft *map, struct jit_registry *registry);
	bool expects_stacks; /* so it opens them for unwinding too */

	struct embedder *embedder;      /* NULL if names go straight into the trace */
	struct frame_rules frame_rules; /* an importer sets its `search` */
	uint64_t file_time;             /* of an imported file */
	uint32_t depth;                 /* the most branches to keep of a sample; 0 for all */

	/* If set, it gets each side-band record in place of the writer, for
	 * ingest_numbered_sideband(). */
	int (*divert_sideband)(void *context, const struct sideband_draft *draft, uint64_t time,
			       struct pebt_error *err);
	void *context;

	bool is_fork;
	bool has_common_mappings; /* samples of an unknown process use the mappings of pid 0 */
	bool started;             /* the writer has the description, so its id is final */
	uint32_t recording;
	size_t published_events, published_regions;
	uint64_t latest_time, latest_sample_time;
	uint64_t lost, undelivered, throttles;
	struct chain_gaps chain_gaps;
	char anchor[sizeof("-2147483648")]; /* of the last mapping's object */
};

void ingest_init(struct ingest *ingest, struct pebt_writer *writer, const struct notes *notes);

/*
 * Gives the writer the current description. It must be called at the end, and may be called
 * earlier.
 */
int ingest_publish(struct ingest *ingest, struct pebt_error *err);

/* Records should come in time order. A late sample still finds the mappings that it ran in. */
int ingest_sample(struct ingest *ingest, struct sample_draft *draft, struct pebt_error *err);
int ingest_sideband(struct ingest *ingest, struct sideband_draft *draft, struct pebt_error *err);

/*
 * The first half of ingest_sample(). It gives the sample its thread's name and its mappings, and
 * leaves out the entries of branches that the program did not take.
 */
void ingest_resolve(struct ingest *ingest, struct sample_draft *draft);

/* For a sample that has its thread's name and its mappings already. */
int ingest_resolved_sample(struct ingest *ingest, struct pebt_sample *sample,
			   struct pebt_error *err);

/* Adds a copy of what the input itself says about an object. */
int ingest_contents(struct ingest *ingest, uint32_t object, const struct contents *contents,
		    struct pebt_error *err);

/*
 * A fork ingests a run of records, perhaps on another thread. It takes over `processes`, as they
 * were before the run.
 */
struct ingest ingest_fork(const struct ingest *whole, struct pebt_writer *writer,
			  struct processes *processes);
/* The whole is told of each sample that a fork will get. */
int ingest_expect_sample(struct ingest *ingest, uint64_t time, struct pebt_error *err);
/* The second half of ingest_sideband(), which a fork does again. */
int ingest_numbered_sideband(struct ingest *ingest, const struct sideband_draft *draft,
			     uint64_t time, struct pebt_error *err);
/* Adds what it has left out to `omissions`, and frees it. */
void ingest_end_fork(struct ingest *fork, struct description *omissions);

void ingest_free(struct ingest *ingest);

#endif
