/* SPDX-License-Identifier: MIT */
/* What each analysis puts forward as a finding. */
#ifndef ANALYSIS_FINDINGS_CANDIDATES_H
#define ANALYSIS_FINDINGS_CANDIDATES_H

#include "analysis/findings/findings.h"

/* These give false when memory runs out. */
bool propose_loops(struct findings *findings);
bool propose_targets(struct findings *findings);

int propose_hot_code(struct findings *findings, struct pebt_error *err);
int propose_mispredicts(struct findings *findings, struct pebt_error *err);
int propose_data(struct findings *findings, struct pebt_error *err);

/* Takes its texts from `evidence` and `command`, and empties those. */
bool propose(struct findings *findings, struct summary_finding finding);

/* Appends to `command` a word that means the function of an address. */
void put_function_operand(struct findings *findings, const struct symbolized *where);

#endif
