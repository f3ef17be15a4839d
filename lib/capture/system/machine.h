/* SPDX-License-Identifier: MIT */
/* Describes the machine that a recording is made on. */
#ifndef CAPTURE_SYSTEM_MACHINE_H
#define CAPTURE_SYSTEM_MACHINE_H

#include "capture/system/pmus.h"
#include "model/description.h"

/* Sets the host, the kernel and the CPU header, and gives the recording a random id. */
void machine_describe(const struct pmus *pmus, struct description *description);

bool machine_is_container(void);

#endif
