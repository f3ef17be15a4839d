/* SPDX-License-Identifier: MIT */
/* Answers the requests of a family, and reports what its processes leave behind. */
#ifndef CAPTURE_STEP_SUPERVISOR_SERVER_H
#define CAPTURE_STEP_SUPERVISOR_SERVER_H

#include "capture/step/supervisor/family.h"

struct server {
	struct family *family;
	const atomic_bool *is_stopping;

	/* Returns once another thread has seized this one, which is about to exec. */
	enum loss (*follow_exec)(void *context, pid_t tid, uint64_t signal_mask);
	void *context;
};

/* Returns when the family has ended, or when it is stopping. */
void server_run(const struct server *server);

/* Call from another thread, so that the server sees `is_stopping` at once. */
void server_wake(struct control *control);

#endif
