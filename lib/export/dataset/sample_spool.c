/* SPDX-License-Identifier: MIT */
/* A sample is a mask of the fields that differ from the last one's, and those differences. */
#include "export/dataset/sample_spool.h"

#include "base/error.h"

enum {
	LONGEST_VARINT = 10,
	LONGEST_SAMPLE = LONGEST_VARINT * (SPOOLED_FIELD_COUNT + 1),
};

int sample_spool_add(struct sample_spool *spool, const struct spooled_sample *sample,
		     struct pebt_error *err)
{
	struct buffer *out = &spool->sink.bytes;
	unsigned changes = 0;
	int ret = spool->count ? 0 : spool_append(&spool->file, &spool->sink.output, err);

	if (ret < 0)
		return ret;
	for (unsigned i = 0; i < SPOOLED_FIELD_COUNT; i++)
		changes |= (unsigned)(sample->fields[i] != spool->last.fields[i]) << i;
	buffer_put_varint(out, changes);
	for (; changes; changes &= changes - 1) {
		int i = __builtin_ctz(changes);

		buffer_put_varint(out, zigzag(sample->fields[i] - spool->last.fields[i]));
	}
	spool->last = *sample;
	spool->count++;
	return sink_pass_on(&spool->sink) ? 0 : sink_flush(&spool->sink, err);
}

int sample_spool_rewind(struct sample_spool *spool, struct pebt_error *err)
{
	const struct output *output = &spool->sink.output;
	int ret = sink_flush(&spool->sink, err);

	spool->last = (struct spooled_sample){ 0 };
	return ret < 0 || !spool->count ? ret
					: input_open_part(&spool->input, spool->file.fd, 0,
							  output->offset, output->name, err);
}

int sample_spool_next(struct sample_spool *spool, struct pebt_error *err)
{
	struct cursor bytes;
	int ret = input_peek(&spool->input, LONGEST_SAMPLE, &bytes, err);

	if (ret < 0)
		return ret;
	for (unsigned changes = cursor_count(&bytes, (1U << SPOOLED_FIELD_COUNT) - 1, "mask");
	     changes; changes &= changes - 1)
		spool->last.fields[__builtin_ctz(changes)] +=
			unzigzag(cursor_varint(&bytes, "difference"));
	input_consume(&spool->input, bytes.position);
	return cursor_ok(&bytes) ? 0
				 : error_set(err, PEBT_EIO, "%s: it has changed while it was read",
					     spool->input.name);
}

void sample_spool_free(struct sample_spool *spool)
{
	input_close(&spool->input);
	sink_close(&spool->sink);
	spool_close(&spool->file);
}
