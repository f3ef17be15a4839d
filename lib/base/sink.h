/* SPDX-License-Identifier: MIT */
/* A buffered output for results: bytes are gathered, and written now and then. */
#ifndef BASE_SINK_H
#define BASE_SINK_H

#include "base/output.h"
#include "base/text.h"

/*
 * Open `output`, and zero the rest; with no output, all stays in `bytes`. Append to `bytes`. A
 * failure is kept until sink_finish().
 */
struct sink {
	struct output output;
	struct buffer bytes;
	bool is_terminal, may_have_colour;
	unsigned holders; /* while it has any, sink_pass_on() writes nothing */
	int result;
	struct pebt_error error;
};

/* Writes the bytes if there are enough. False once writing has failed. */
bool sink_pass_on(struct sink *sink);

int sink_flush(struct sink *sink, struct pebt_error *err);

/* Writes the rest, and puts the file in place. */
int sink_finish(struct sink *sink, struct pebt_error *err);

void sink_close(struct sink *sink);

static inline uint64_t sink_offset(const struct sink *sink)
{
	return sink->output.offset + sink->bytes.size;
}

#endif
