/* SPDX-License-Identifier: MIT */
/* Reading a trace, record by record. Use a reader from one thread at a time. */
#ifndef INCLUDE_PEBT_READER_H
#define INCLUDE_PEBT_READER_H

#include <pebt/error.h>
#include <pebt/recording.h>
#include <pebt/sample.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pebt_reader;

struct pebt_reader_options {
	size_t size;
	uint32_t threads; /* 0 for one on each core */
	uint32_t unused;  /* so that a later member adds to the size */
};

/** At most one pointer is set; with none, it is a kind of record from a later release. */
struct pebt_record {
	size_t size;
	uint32_t recording_number; /* of the recording that it is, or belongs to */
	const struct pebt_sample *sample;
	const struct pebt_sideband *sideband;
	const struct pebt_recording
		*recording; /* before its first record, and again when revised */
};

/**
 * pebt_reader_open() - Open a trace.
 * @path: a file or pipe, or "-" for standard input.
 * @options: may be NULL.
 * @reader: receives the reader, to be freed with pebt_reader_close().
 *
 * Return: 0, -PEBT_EIO, -PEBT_EFORMAT if it is not a trace, -PEBT_EVERSION if its major version is
 * newer, -PEBT_ETRUNCATED if it stops inside its header, -PEBT_EINVAL or -PEBT_ENOMEM.
 * Since: 0.1
 */
int pebt_reader_open(const char *path, const struct pebt_reader_options *options,
		     struct pebt_reader **reader, struct pebt_error *err);

/**
 * pebt_reader_next() - Get the next record, in the order written.
 * @record: receives the record. It and all that it points to live until the next call.
 *
 * After -PEBT_ECORRUPT or -PEBT_ETRUNCATED, call again to go on with whatever is still readable.
 * No record of a damaged chunk is ever returned. Any other failure is final.
 *
 * Return: 1 for a record, 0 at the end, -PEBT_ECORRUPT, -PEBT_ETRUNCATED, -PEBT_EVERSION if the
 * trace has a required part that this release does not know, -PEBT_ELIMIT, -PEBT_EIO or
 * -PEBT_ENOMEM.
 * Since: 0.1
 */
int pebt_reader_next(struct pebt_reader *reader, const struct pebt_record **record,
		     struct pebt_error *err);

/**
 * pebt_reader_recording() - Look up a recording by a record's `recording` field.
 *
 * Recordings are numbered from 0 as they are met. This gives the latest revision so far.
 *
 * Return: the recording, which lives as long as @reader, or NULL if there is none yet.
 * Since: 0.1
 */
const struct pebt_recording *pebt_reader_recording(const struct pebt_reader *reader,
						   uint32_t recording);

/**
 * pebt_reader_object() - Look up an object by a mapping's or a side-band record's `object` field.
 *
 * Return: the object, which lives as long as @reader, or NULL if there is none.
 * Since: 0.1
 */
const struct pebt_object *pebt_reader_object(const struct pebt_reader *reader, uint32_t object);

/**
 * pebt_reader_close() - Free a reader. NULL is allowed.
 *
 * Since: 0.1
 */
void pebt_reader_close(struct pebt_reader *reader);

#ifdef __cplusplus
}
#endif

#endif
