/* SPDX-License-Identifier: MIT */
/*
 * A file with no build-id is checked against the recorded branches when it is first used. A reader
 * that names samples as it goes has seen too few by then, so this gathers them beforehand.
 */
#ifndef QUERY_BRANCH_EVIDENCE_H
#define QUERY_BRANCH_EVIDENCE_H

#include "query/query.h"

/* Call after merger_open(). It reads the inputs again, unless every file has a build-id. */
int query_offer_branches(struct pebt_query *query, const struct merger *merger,
			 struct pebt_error *err);

#endif
