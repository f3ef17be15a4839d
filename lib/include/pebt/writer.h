/* SPDX-License-Identifier: MIT */
/*
 * Writing a trace. Use a writer from one thread at a time. It copies what it is given.
 *
 * -PEBT_EINVAL rejects one call and leaves the writer usable. Any other failure is final: every
 * later call repeats it.
 */
#ifndef INCLUDE_PEBT_WRITER_H
#define INCLUDE_PEBT_WRITER_H

#include <pebt/error.h>
#include <pebt/recording.h>
#include <pebt/sample.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pebt_writer;

struct pebt_writer_options {
	size_t size;
	uint32_t threads; /* 0 for one on each core; the bytes written do not depend on it */
	int32_t level;    /* on zstd's scale; 0 for the default */
};

/**
 * pebt_writer_open() - Start a trace.
 * @path: "-" for standard output. A file appears only when pebt_writer_finish() succeeds,
 *        and only its owner can read it.
 * @options: may be NULL.
 * @writer: receives the writer, to be freed with pebt_writer_close().
 *
 * Return: 0, -PEBT_EIO, -PEBT_EINVAL or -PEBT_ENOMEM.
 * Since: 0.1
 */
int pebt_writer_open(const char *path, const struct pebt_writer_options *options,
		     struct pebt_writer **writer, struct pebt_error *err);

/**
 * pebt_writer_set_recording() - Describe a recording, or revise the one that has the same id.
 *
 * A revision may add events, but not remove or reorder them. An id must not be all zeros.
 *
 * Return: the number to put in its records' `recording` field, -PEBT_EINVAL, -PEBT_EIO or
 * -PEBT_ENOMEM.
 * Since: 0.1
 */
int pebt_writer_set_recording(struct pebt_writer *writer, const struct pebt_recording *recording,
			      struct pebt_error *err);

/**
 * pebt_writer_add_object() - Name an object. Adding an equal one again gives the same number.
 *
 * Return: the positive number to put in `object` fields, -PEBT_EINVAL or -PEBT_ENOMEM.
 * Since: 0.1
 */
int pebt_writer_add_object(struct pebt_writer *writer, const struct pebt_object *object,
			   struct pebt_error *err);

/**
 * pebt_writer_add_sample() - Append a sample.
 *
 * Records keep their order. They compress best in time order, one recording after another.
 *
 * Return: 0, -PEBT_EINVAL for an unknown recording, event or object or a list longer than
 * PEBT_MAX_LIST, -PEBT_EIO or -PEBT_ENOMEM.
 * Since: 0.1
 */
int pebt_writer_add_sample(struct pebt_writer *writer, const struct pebt_sample *sample,
			   struct pebt_error *err);

/**
 * pebt_writer_add_sideband() - Append a side-band record.
 *
 * Return: as pebt_writer_add_sample().
 * Since: 0.1
 */
int pebt_writer_add_sideband(struct pebt_writer *writer, const struct pebt_sideband *sideband,
			     struct pebt_error *err);

/**
 * pebt_writer_finish() - Write the rest, the index and the end marker, and put the file in place.
 *
 * Return: 0, -PEBT_EIO or -PEBT_ENOMEM.
 * Since: 0.1
 */
int pebt_writer_finish(struct pebt_writer *writer, struct pebt_error *err);

/**
 * pebt_writer_close() - Free a writer, discarding the file if it was not finished. NULL is allowed.
 *
 * Since: 0.1
 */
void pebt_writer_close(struct pebt_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
