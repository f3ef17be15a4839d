/* SPDX-License-Identifier: MIT */
/* Checks the records that a program hands to a writer. These give 0 or -PEBT_EINVAL. */
#ifndef FORMAT_WRITE_RECORD_CHECK_H
#define FORMAT_WRITE_RECORD_CHECK_H

#include <pebt/error.h>
#include <pebt/recording.h>
#include <pebt/sample.h>

/* How many events and objects there are for a record to refer to. */
struct known_ids {
	uint32_t events, objects;
};

int check_sample(const struct pebt_sample *sample, struct known_ids known, struct pebt_error *err);
int check_sideband(const struct pebt_sideband *sideband, struct known_ids known,
		   struct pebt_error *err);
int check_object(const struct pebt_object *object, struct pebt_error *err);

#endif
