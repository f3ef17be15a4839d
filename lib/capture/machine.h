/* SPDX-License-Identifier: MIT */
/* Describes the machine that a recording is made on. */
#ifndef CAPTURE_MACHINE_H
#define CAPTURE_MACHINE_H

#include "model/description.h"

#define PMU_DIRECTORY "/sys/bus/event_source/devices"

/* Sets the host, the kernel and the CPU header, and gives the recording a random id. */
void machine_describe(struct description *description);

#endif
