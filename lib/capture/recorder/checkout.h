/* SPDX-License-Identifier: MIT */
/* Asks git which commit a command is run from. */
#ifndef CAPTURE_RECORDER_CHECKOUT_H
#define CAPTURE_RECORDER_CHECKOUT_H

#include "model/description.h"

struct commit {
	char id[65], parent[65]; /* in hexadecimal; empty if unknown */
	uint64_t time;
	bool is_modified;
};

/*
 * The commit of the checkout that holds `program`, if that is a path, and else of the one that
 * holds the working directory. It takes no branch, author or message, since traces are shared.
 */
struct commit checkout_commit(const char *program);

void description_set_commit(struct description *description, const struct commit *commit);

#endif
