/* SPDX-License-Identifier: MIT */
/* A sample's privilege level, as a word for programs. */
#ifndef MODEL_PRIVILEGE_H
#define MODEL_PRIVILEGE_H

#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

/* NULL if it is not known. */
static inline const char *privilege_name(uint64_t privilege)
{
	static const char *const names[] = { NULL,         "kernel",       "user",
					     "hypervisor", "guest_kernel", "guest_user" };

	return privilege < COUNT_OF(names) ? names[privilege] : NULL;
}

#endif
