/* SPDX-License-Identifier: MIT */
/* One thread's messages, on their way to the recorder. */
#ifndef STEP_SUPERVISOR_OUTBOX_H
#define STEP_SUPERVISOR_OUTBOX_H

#include <pthread.h>

#include "base/buffer.h"
#include "capture/step/supervisor/messages.h"
#include "model/draft.h"

/* Set the first two, and zero the rest. */
struct outbox {
	int socket;
	pthread_mutex_t *lock; /* of the socket */
	struct buffer bytes;
};

/* It may wait for a recorder that is slow. With no recorder left, nothing is kept. */
void outbox_put(struct outbox *outbox, struct message message, const void *body, size_t size);

/* The same for a list of any length, which may take several messages. */
void outbox_put_list(struct outbox *outbox, struct message message, const void *items, size_t count,
		     size_t item_size);

/* It gives the record its thread and its time. */
void outbox_put_sideband(struct outbox *outbox, struct message message,
			 struct sideband_draft *draft);

void outbox_send(struct outbox *outbox);

#endif
