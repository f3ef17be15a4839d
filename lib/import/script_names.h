/* SPDX-License-Identifier: MIT */
/* Keeps the names that `perf script` text gives its addresses, since it may be all that is left. */
#ifndef IMPORT_SCRIPT_NAMES_H
#define IMPORT_SCRIPT_NAMES_H

#include "base/string_table.h"
#include "decode/script_line.h"
#include "import/ingest.h"

/* What the text says of one address. The texts are NULL where it does not say. */
struct address_names {
	const char *function, *object;
	uint64_t offset;                       /* in the function */
	uint32_t first_inlined, inlined_count; /* among the sample's, innermost first */
	bool is_inlined; /* so the next line may have the function that it was inlined into */
};

/* Set `ingest`, and zero the rest. */
struct script_names {
	struct ingest *ingest;
	struct string_table texts;

	/* Of the sample that is being read. */
	struct address_names ip;
	ARRAY(struct address_names) frames;
	ARRAY(const char *) inlined;

	struct key_table paths, locations;
	ARRAY(struct pebt_mapping *) mappings; /* by path, for objects that the text does not map */
	ARRAY(struct named_object) objects;    /* by the writer's numbers */
	struct arena arena;
};

/* These give false when memory runs out. */

/* Forgets the last sample. `line` is the first of the next. */
bool script_names_begin(struct script_names *names, const struct script_line *line);

/* Takes a line of the chain, for the frame at `index`: the next, or one that it continues. */
bool script_names_add_frame(struct script_names *names, size_t index,
			    const struct script_line *line);

/*
 * Keeps the names of a resolved address of the sample. If it is in no mapping, it is given one that
 * stands for its object.
 */
int script_names_keep(struct script_names *names, const struct address_names *given,
		      struct pebt_frame *frame, bool is_return_address, struct pebt_error *err);

/* Puts all that was kept into the trace. */
int script_names_finish(struct script_names *names, struct pebt_error *err);

void script_names_free(struct script_names *names);

#endif
