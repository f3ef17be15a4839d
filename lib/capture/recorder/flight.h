/* SPDX-License-Identifier: MIT */
/* The flight recorder: it holds the last part of a recording in memory, and writes traces of that.
 */
#ifndef CAPTURE_RECORDER_FLIGHT_H
#define CAPTURE_RECORDER_FLIGHT_H

#include <signal.h>

#include "base/workers.h"
#include "import/ingest.h"

enum {
	FLIGHT_SIGNAL = SIGUSR2
};

struct flight_options {
	uint64_t keep_ns;  /* 0 for no flight recorder */
	uint64_t every_ns; /* between traces that nothing has asked for; 0 for none */
	uint64_t files;    /* how many of those to keep */
	uint64_t memory;   /* the most bytes of records to hold */
};

struct flight_slice {
	struct held_run *run;
	uint64_t end;
};

/* A trace that is being written. */
struct flight_trace {
	struct job job;
	char *path;
	bool is_periodic;
	struct pebt_writer *writer;
	struct embedder *embedder;
	struct embed_totals embedded;
	struct pebt_error error;
};

/* Set the members above `slices`, and zero the rest. Times are monotonic. */
struct flight {
	struct flight_options options;
	const char *path; /* of the last trace; the others get their time in its name */
	struct pebt_writer_options writer_options;
	struct embed_options embed_options;
	struct ingest *ingest;
	void (*show_written)(const struct pebt_writer *writer, const char *path,
			     struct embed_totals embedded);

	ARRAY(struct flight_slice) slices; /* the oldest first */
	uint64_t bytes;
	uint64_t next_slice, next_periodic;
	uint64_t due, asked_again; /* when to write what was asked for first and last; 0 for none */
	bool is_partial, was_short;
	struct workers *workers;
	struct flight_trace trace;
	ARRAY(char *) periodic_paths;
};

/*
 * Gives the ingest a writer and an embedder, which the caller frees after the flight. It fails now
 * if no trace could be written later.
 */
int flight_open(struct flight *flight, struct pebt_error *err);

/* Asks for a trace of the time up to now. */
void flight_ask(struct flight *flight, uint64_t now);

/* Does what is due, and never waits for a trace. One that cannot be written is only a note. */
int flight_go_on(struct flight *flight, uint64_t now, struct pebt_error *err);

/* Writes the last trace. */
int flight_finish(struct flight *flight, struct pebt_error *err);

void flight_free(struct flight *flight);

#endif
