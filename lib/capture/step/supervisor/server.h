/* SPDX-License-Identifier: MIT */
/* Answers the requests of a family, and reports what its processes leave behind. */
#ifndef CAPTURE_STEP_SUPERVISOR_SERVER_H
#define CAPTURE_STEP_SUPERVISOR_SERVER_H

#include "capture/step/supervisor/family.h"

enum stage {
	STAGE_SERVING,
	STAGE_STOPPED,  /* the recording is over, though what it was asked to record goes on */
	STAGE_OUTLIVED, /* the command has ended, so whatever still runs is missing from its trace
			 */
};

struct server {
	struct family *family;
	const _Atomic enum stage *stage;

	/* Returns once another thread has seized this one, which is about to exec. */
	enum loss (*follow_exec)(void *context, pid_t tid, struct inheritance inheritance);
	void *context;
};

/* Returns when the family has ended, or when the recording has. */
void server_run(const struct server *server);

/* Call from another thread, so that the server looks at its processes and the stage at once. */
void server_wake(struct control *control);

#endif
