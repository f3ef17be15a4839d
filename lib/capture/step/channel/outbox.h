/* SPDX-License-Identifier: MIT */
/* One thread's messages, on their way to the recorder. */
#ifndef CAPTURE_STEP_CHANNEL_OUTBOX_H
#define CAPTURE_STEP_CHANNEL_OUTBOX_H

#include <pthread.h>

#include "base/buffer.h"
#include "capture/step/channel/messages.h"
#include "model/draft.h"

/* It is sent once it has so many bytes. A long list is best cut into messages of that size. */
enum {
	OUTBOX_SIZE = 1 << 16
};

/* Set `socket` and `lock`, and zero the rest. */
struct outbox {
	int socket;
	pthread_mutex_t *lock; /* of the socket */
	struct buffer bytes;
};

/* This may block on a slow recorder. If the recorder has gone, the message is dropped. */
void outbox_put(struct outbox *outbox, struct message message, const void *body, size_t size);

/* Gives the record the message's thread and time, and sends it. */
void outbox_put_sideband(struct outbox *outbox, struct message message,
			 struct sideband_draft *draft);

void outbox_send(struct outbox *outbox);

/* An empty one, for another thread. */
static inline struct outbox outbox_beside(const struct outbox *outbox)
{
	return (struct outbox){ .socket = outbox->socket, .lock = outbox->lock };
}

#endif
