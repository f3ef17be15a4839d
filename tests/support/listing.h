/* SPDX-License-Identifier: MIT */
/* Prints every field of a trace, in the form that the reference decoder prints too. */
#ifndef TESTS_LISTING_H
#define TESTS_LISTING_H

#include <pebt/recording.h>
#include <pebt/sample.h>

#include "model/contents.h"

struct object_paths {
	const char *(*of)(const void *context, uint32_t object);
	const void *context;
};

void list_sample(const struct pebt_sample *sample, struct object_paths paths);
void list_sideband(const struct pebt_sideband *sideband, struct object_paths paths);
void list_recording(const struct pebt_recording *recording);
void list_object(const struct pebt_object *object, const struct contents *contents);

#endif
