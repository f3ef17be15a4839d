/* SPDX-License-Identifier: MIT */
/* The functions and lines that `pebt dump` adds to addresses. Each address is looked up once. */
#ifndef RENDER_VIEWS_DUMP_NAMES_H
#define RENDER_VIEWS_DUMP_NAMES_H

#include "query/naming/source_frames.h"
#include "render/text/fields.h"

struct named_address {
	struct symbolized where;
	const char *symbol;
	uint32_t first_frame, frame_count;
	enum branch_type type; /* of the instruction there, if `is_decoded` */
	bool is_decoded;
};

/* Set `symbolizer`, and zero the rest. */
struct address_names {
	struct symbolizer *symbolizer;
	struct key_table locations;
	ARRAY(struct named_address) addresses;
	ARRAY(struct source_frame) frames; /* with demangled names */
	bool failed;                       /* memory ran out */
};

/* Each of these adds fields to the open record or item, and may end with a list. */

/* `address` is NULL for none. A return address gets the function and the line of its call. */
void dump_code_names(struct fields *out, struct address_names *names,
		     const struct pebt_frame *address, bool is_return_address);
void dump_branch_names(struct fields *out, struct address_names *names,
		       const struct pebt_branch *branch);

/* For an instruction whose function is shown already. `where` is NULL for none. */
void dump_instruction_lines(struct fields *out, struct symbolizer *symbolizer,
			    const struct symbolized *where);

/* The type that the hardware logged, or else that of the instruction at the branch's source. */
enum branch_type named_branch_type(struct address_names *names, const struct pebt_branch *branch);

void address_names_free(struct address_names *names);

#endif
