/* SPDX-License-Identifier: MIT */
/*
 * Notes: warnings and remarks for the user that are not failures. The caller decides how to show
 * them.
 */
#ifndef BASE_NOTES_H
#define BASE_NOTES_H

#include "base/compiler.h"

struct notes {
	void (*show)(void *context, const char *text);
	void *context;
};

/* `notes`, or its function, may be NULL. */
void note(const struct notes *notes, const char *format, ...) PRINTF_LIKE(2);

#endif
