/* SPDX-License-Identifier: MIT */
/* Makes samples of PEBS records. Each counter is an event of its own. */
#ifndef IMPORT_RAW_PEBS_H
#define IMPORT_RAW_PEBS_H

#include "decode/pebs.h"
#include "import/importers.h"
#include "import/ingest.h"

enum {
	NO_COUNTER = 64,
	SEVERAL_COUNTERS,
};

/* Set `options`, `format` and `ingest`, and zero the rest. */
struct pebs_importer {
	const struct raw_options *options;
	unsigned format;
	struct ingest *ingest;

	uint32_t events[SEVERAL_COUNTERS + 1]; /* by counter: its event's number plus 1 */
	bool has_undecoded_memory;
};

/* Ingests a decoded record, once for each counter that it belongs to. */
int pebs_importer_add(struct pebs_importer *importer, struct sample_draft *draft,
		      const struct pebs_details *details, struct pebt_error *err);

/* Such as "3" or "p4-32", as the option spells it. */
const char *pebs_format_name(unsigned format);

/* If the first records do not fit `format` but do fit another, gives that one. Else `format`. */
unsigned pebs_better_format(struct cursor start, unsigned format, struct sample_draft *scratch);

#endif
