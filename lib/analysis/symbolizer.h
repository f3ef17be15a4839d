/* SPDX-License-Identifier: MIT */
/* Gives locations their link addresses and names. An object's files are read when first needed. */
#ifndef ANALYSIS_SYMBOLIZER_H
#define ANALYSIS_SYMBOLIZER_H

#include "analysis/location.h"
#include "format/catalog.h"
#include "object/binary.h"
#include "object/x86.h"

enum address_kind {
	ADDRESS_LINK,     /* as objdump shows it */
	ADDRESS_OFFSET,   /* in the file, whose segments are unknown */
	ADDRESS_RUN_TIME, /* in no file */
};

struct site {
	const char *object; /* its recorded path, or NULL */
	uint64_t address;
	enum address_kind kind;
	const struct symbol *symbol; /* or NULL */
};

/* Set the first three, and zero the rest. */
struct symbolizer {
	struct catalog *catalog;
	const struct search_path *search;
	const struct notes *notes;

	ARRAY(struct module *) modules; /* by object */
	struct key_table named;         /* the symbols that have been demangled */
	ARRAY(const char *) names;
	struct arena arena; /* its `failed` stands for the whole symbolizer */
};

/* Whether branches recorded in an object are still wanted, to check its file by. */
bool symbolizer_wants_witness(struct symbolizer *symbolizer, uint32_t object);
void symbolizer_add_witness(struct symbolizer *symbolizer, struct location from,
			    struct location to);

struct site symbolizer_site(struct symbolizer *symbolizer, struct location location);

/* False if its code is not at hand. */
bool symbolizer_instruction(struct symbolizer *symbolizer, struct location location,
			    struct instruction *instruction);

/* Demangled. NULL if there is no symbol. */
const char *symbolizer_name(struct symbolizer *symbolizer, const struct symbol *symbol);

const char *address_kind_name(enum address_kind kind);

void symbolizer_free(struct symbolizer *symbolizer);

#endif
