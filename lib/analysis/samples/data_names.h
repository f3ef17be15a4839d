/* SPDX-License-Identifier: MIT */
/* Names the data that a sample touched. */
#ifndef ANALYSIS_SAMPLES_DATA_NAMES_H
#define ANALYSIS_SAMPLES_DATA_NAMES_H

#include "model/loaded_objects.h"
#include "query/query.h"

struct data_name {
	uint32_t object; /* the variable's; else that of the address's mapping, or 0 */
	const struct variable *variable; /* or NULL */
	const struct field *field;       /* or NULL */
};

/* `loaded` must have been given all the samples once, and the query must have run. False when
 * memory runs out. */
bool name_data(struct pebt_query *query, struct loaded_objects *loaded,
	       const struct pebt_sample *sample, struct data_name *name);

#endif
