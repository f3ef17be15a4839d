/* SPDX-License-Identifier: MIT */
/* Carries out Callgrind's client requests, with which a harness marks its benchmarks. */
#ifndef CAPTURE_STEP_SUPERVISOR_CLIENT_REQUESTS_H
#define CAPTURE_STEP_SUPERVISOR_CLIENT_REQUESTS_H

#include "capture/step/supervisor/family.h"

void client_request(struct family *family, struct seat *seat, const struct mailbox *mailbox);

#endif
