/* SPDX-License-Identifier: MIT */
#include "capture/step/messages.h"

#include "base/error.h"

enum message_kind {
	MESSAGE_SIDEBAND,
	MESSAGE_SAMPLE,
	MESSAGE_OUTCOME,
};

static void put_message(struct buffer *out, enum message_kind kind, const void *head,
			size_t head_size, const void *tail, size_t tail_size)
{
	buffer_put_le(out, kind, 1);
	buffer_put_varint(out, head_size + tail_size);
	buffer_put(out, head, head_size);
	buffer_put(out, tail, tail_size);
}

void message_put_sideband(struct buffer *out, const struct sideband_draft *draft)
{
	const char *text = draft->record.type == PEBT_MAP ? draft->object.path : draft->record.name;

	put_message(out, MESSAGE_SIDEBAND, &draft->record, sizeof(draft->record), text,
		    text ? strlen(text) + 1 : 0);
}

void message_put_sample(struct buffer *out, const struct stepped_sample *sample,
			const struct pebt_branch *branches)
{
	put_message(out, MESSAGE_SAMPLE, sample, sizeof(*sample), branches,
		    sample->branch_count * sizeof(*branches));
}

void message_put_outcome(struct buffer *out, const struct pebt_error *outcome)
{
	put_message(out, MESSAGE_OUTCOME, outcome, sizeof(*outcome), NULL, 0);
}

static void read_struct(struct cursor *bytes, void *to, size_t size)
{
	const uint8_t *from = cursor_bytes(bytes, size, "message");

	memset(to, 0, size);
	if (from)
		memcpy(to, from, size);
}

static int ingest_sideband_message(struct inbox *inbox, struct cursor bytes, struct pebt_error *err)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, 0);

	read_struct(&bytes, record, sizeof(*record));
	if (cursor_left(&bytes))
		*(record->type == PEBT_MAP ? &draft.object.path : &record->name) =
			cursor_string(&bytes, "name");
	return ingest_sideband(inbox->ingest, &draft, err);
}

static int ingest_stack(struct inbox *inbox, struct stepped_sample stepped, struct cursor *bytes,
			struct pebt_error *err)
{
	struct pebt_sample *sample = sample_draft_start(inbox->draft);
	struct pebt_branch *branches = inbox->draft->branches;

	sample->has = PEBT_HAS_TIME | PEBT_HAS_THREAD | PEBT_HAS_IP | PEBT_HAS_PERIOD;
	sample->time = stepped.time;
	sample->pid = stepped.pid;
	sample->tid = stepped.tid;
	sample->privilege = PEBT_PRIVILEGE_USER;
	sample->period = stepped.period;
	sample->branch_count = (uint32_t)stepped.branch_count;
	for (size_t i = sample->branch_count; i-- > 0;)
		read_struct(bytes, &branches[i], sizeof(*branches));
	sample->exact = inbox->is_exact;
	sample->ip = !inbox->is_exact ? stepped.ip : branches->from ? branches->from : branches->to;
	return ingest_sample(inbox->ingest, inbox->draft, err);
}

static int ingest_sample_message(struct inbox *inbox, struct cursor bytes, struct pebt_error *err)
{
	struct stepped_sample stepped;
	int ret = 0;

	read_struct(&bytes, &stepped, sizeof(stepped));
	if (!inbox->is_exact)
		return ingest_stack(inbox, stepped, &bytes, err);
	stepped.branch_count = stepped.period = 1;
	while (cursor_left(&bytes) && ret == 0)
		ret = ingest_stack(inbox, stepped, &bytes, err);
	return ret;
}

static int take_outcome(struct inbox *inbox, struct cursor bytes, struct pebt_error *err)
{
	struct pebt_error outcome;

	read_struct(&bytes, &outcome, sizeof(outcome));
	inbox->outcomes++;
	return outcome.code ? error_copy(err, &outcome) : 0;
}

int inbox_ingest(struct inbox *inbox, struct pebt_error *err)
{
	struct cursor bytes = cursor_over(inbox->bytes.data, inbox->bytes.size);
	size_t done = 0;
	int ret = 0;

	for (unsigned outcomes = inbox->outcomes; ret == 0 && outcomes == inbox->outcomes;) {
		uint8_t kind = cursor_u8(&bytes, "kind");
		struct cursor message = cursor_sized(&bytes, "message");

		if (!cursor_ok(&bytes))
			break;
		done = bytes.position;
		ret = (kind == MESSAGE_SAMPLE     ? ingest_sample_message
		       : kind == MESSAGE_SIDEBAND ? ingest_sideband_message
						  : take_outcome)(inbox, message, err);
	}
	buffer_drop_front(&inbox->bytes, done);
	return ret;
}
