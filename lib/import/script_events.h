/* SPDX-License-Identifier: MIT */
/* The events of `perf script` text, of which only the names are known. */
#ifndef IMPORT_SCRIPT_EVENTS_H
#define IMPORT_SCRIPT_EVENTS_H

#include <pebt/error.h>

#include "base/string_table.h"
#include "base/words.h"
#include "model/description.h"

enum {
	SCRIPT_NAME_SIZE = 256
};

/* Finds an event by its name, which may be empty, or describes a new one. Gives its number. */
int script_event_of(struct string_table *names, struct word name, struct description *description,
		    struct pebt_error *err);

#endif
