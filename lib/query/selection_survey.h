/* SPDX-License-Identifier: MIT */
/* Looks through the inputs for the recordings and functions that a selection names. */
#ifndef QUERY_SELECTION_SURVEY_H
#define QUERY_SELECTION_SURVEY_H

#include "query/pass/inputs.h"
#include "query/select/selection.h"
#include "symbols/search/search.h"

/*
 * Spools the inputs and reads them in a pass of its own, so they can still be read from the start.
 * It gives a note if --symbol matches no function.
 */
int selection_survey(struct selection *selection, struct inputs *inputs,
		     const struct search_path *search, struct pebt_error *err);

#endif
