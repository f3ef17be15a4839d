/* SPDX-License-Identifier: MIT */
#include "capture/step/channel/outbox.h"

#include <sys/socket.h>

void outbox_send(struct outbox *outbox)
{
	if (!outbox->bytes.size && !outbox->bytes.failed)
		return;
	pthread_mutex_lock(outbox->lock);
	/* Hanging up early tells the recorder that the trace would not be whole. */
	if (outbox->bytes.failed)
		shutdown(outbox->socket, SHUT_WR);
	for (size_t done = 0; done < outbox->bytes.size;) {
		ssize_t sent = send(outbox->socket, outbox->bytes.data + done,
				    outbox->bytes.size - done, MSG_NOSIGNAL);

		done = sent > 0 ? done + (size_t)sent : SIZE_MAX;
	}
	pthread_mutex_unlock(outbox->lock);
	buffer_clear(&outbox->bytes);
}

void outbox_put(struct outbox *outbox, struct message message, const void *body, size_t size)
{
	message.size = (uint32_t)size;
	buffer_put(&outbox->bytes, &message, sizeof(message));
	buffer_put(&outbox->bytes, body, size);
	if (outbox->bytes.size >= OUTBOX_SIZE)
		outbox_send(outbox);
}

void outbox_put_sideband(struct outbox *outbox, struct message message,
			 struct sideband_draft *draft)
{
	struct pebt_sideband *record = &draft->record;
	const char *text = record->type == PEBT_MAP ? draft->object.path : record->name;

	record->has = PEBT_HAS_TIME | PEBT_HAS_THREAD;
	record->time = message.time;
	record->pid = message.thread.pid;
	record->tid = message.thread.tid;
	message.kind = MESSAGE_SIDEBAND;
	message.size = (uint32_t)(sizeof(*record) + (text ? strlen(text) + 1 : 0));
	buffer_put(&outbox->bytes, &message, sizeof(message));
	buffer_put(&outbox->bytes, record, sizeof(*record));
	if (text)
		buffer_put_string(&outbox->bytes, text);
}
