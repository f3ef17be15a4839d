/* SPDX-License-Identifier: MIT */
#include "base/sink.h"

#include "base/error.h"

enum {
	WRITE_SIZE = 1 << 17
};

int sink_flush(struct sink *sink, struct pebt_error *err)
{
	if (sink->result == 0)
		sink->result = sink->bytes.failed ? error_no_memory(&sink->error)
						  : output_write(&sink->output, sink->bytes.data,
								 sink->bytes.size, &sink->error);
	buffer_clear(&sink->bytes);
	return sink->result < 0 ? error_copy(err, &sink->error) : 0;
}

bool sink_pass_on(struct sink *sink)
{
	if (sink->output.name && !sink->holders &&
	    (sink->bytes.size >= WRITE_SIZE || sink->bytes.failed))
		sink_flush(sink, NULL);
	return sink->result == 0;
}

int sink_finish(struct sink *sink, struct pebt_error *err)
{
	int ret = sink_flush(sink, err);

	return ret < 0 ? ret : output_commit(&sink->output, err);
}

void sink_close(struct sink *sink)
{
	output_close(&sink->output);
	buffer_free(&sink->bytes);
}
