/* SPDX-License-Identifier: MIT */
/* Gives locations their link addresses and names. An object is opened when it is first needed. */
#ifndef ANALYSIS_SYMBOLIZER_H
#define ANALYSIS_SYMBOLIZER_H

#include "analysis/branch_table.h"
#include "analysis/module.h"
#include "edit/selection.h"
#include "format/catalog.h"

struct site {
	struct module *module;
	const char *object; /* its recorded path, or NULL */
	bool has_address; /* false for a whole object, or all of its code that is in no function */
	uint64_t address;
	enum address_kind kind;
	const struct symbol *symbol; /* or NULL */
};

/* The offset of a location that stands for such a group of addresses. */
#define ANYWHERE UINT64_MAX

/* Set the first four, and zero the rest. */
struct symbolizer {
	struct catalog *catalog;
	const struct search_path *search;
	const struct notes *notes;
	const struct selection
		*selection; /* NULL unless a table is to show only the places that it names */

	ARRAY(struct module *) modules; /* by location_space() */
	struct module spare;            /* for when memory has run out */
	struct key_table named;         /* the symbols that have been demangled */
	ARRAY(const char *) names;
	struct arena arena;
};

/* Recorded branches help to check the files of an object that has not been opened yet. */
void symbolizer_offer_witness(struct symbolizer *symbolizer, struct location from,
			      struct location to);

void symbolizer_offer_branches(struct symbolizer *symbolizer, const struct branch_table *table);

/* Never NULL. */
struct module *symbolizer_module(struct symbolizer *symbolizer, struct location location);

struct site symbolizer_site(struct symbolizer *symbolizer, struct location location);

/* For an address that module_address() could give. */
struct site site_in(struct module *module, uint64_t address);

/* The start of its function, or ANYWHERE if it is in none. */
struct location symbolizer_function_of(struct symbolizer *symbolizer, struct location location);

/* As symbolizer_site(), for a location whose offset may be ANYWHERE. */
struct site symbolizer_group_site(struct symbolizer *symbolizer, struct location location);

/* Its file is NULL if it is not known. */
struct source_line site_line(const struct site *site);

/* As module_code(). */
struct pebt_bytes site_code(const struct site *site);

/* What the hardware said of a branch, if it always said the same; else what its code says. */
enum branch_type site_branch_type(const struct site *source, const struct tally *tally);

/* Demangled. NULL if there is no symbol, or it has no name. */
const char *symbolizer_name(struct symbolizer *symbolizer, const struct symbol *symbol);

/* Whether the selection wants some address among the `size` bytes from a site on. */
bool symbolizer_shows(struct symbolizer *symbolizer, const struct site *site, uint64_t size);
bool symbolizer_shows_location(struct symbolizer *symbolizer, struct location location);

/* Its object's recorded path, or "". */
const char *symbolizer_path(const struct symbolizer *symbolizer, struct location location);

const char *address_kind_name(enum address_kind kind);

/* Whether memory ever ran out, so that some results are poorer than they should be. */
bool symbolizer_failed(const struct symbolizer *symbolizer);

void symbolizer_free(struct symbolizer *symbolizer);

#endif
