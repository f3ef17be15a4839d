/* SPDX-License-Identifier: MIT */
/* Fills in a CPU header from what the kernel module says of the machine. */
#ifndef CAPTURE_DEVICE_DEVICE_CPU_H
#define CAPTURE_DEVICE_DEVICE_CPU_H

#include <pebt_device.h>

#include "model/description.h"

void device_describe_cpu(const struct pebt_device_info *info, struct description *description);

#endif
