/* SPDX-License-Identifier: MIT */
/*
 * Some of the recorded branches of each object that has no build-id. A file is checked against them
 * before it is believed to be that object.
 */
#ifndef QUERY_PASS_BRANCH_EVIDENCE_H
#define QUERY_PASS_BRANCH_EVIDENCE_H

#include "format/read/batch_view.h"
#include "format/read/catalog.h"
#include "symbols/search/search.h"

/* Zeroed, it is empty. */
struct branch_evidence {
	ARRAY(known_branch_list) by_object;
	struct key_table seen; /* so that a hot loop does not take all the places */
	ARRAY(bool) is_wanted; /* by slot of the current batch */
};

/* Adds the batch's branches, if they have been decoded. False when memory runs out. */
bool branch_evidence_add(struct branch_evidence *evidence, const struct catalog *catalog,
			 const struct batch *batch);

void branch_evidence_free(struct branch_evidence *evidence);

#endif
