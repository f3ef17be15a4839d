/* SPDX-License-Identifier: MIT */
/* Gives locations their link addresses and names. An object is opened when it is first needed. */
#ifndef QUERY_NAMING_SYMBOLIZER_H
#define QUERY_NAMING_SYMBOLIZER_H

#include "format/read/catalog.h"
#include "model/location.h"
#include "model/tally.h"
#include "query/naming/dso.h"
#include "query/pass/branch_evidence.h"
#include "query/select/selection.h"
#include "symbols/names/function_labels.h"
#include "symbols/search/jit_names.h"

struct symbolized {
	struct dso *dso;
	const char *object; /* its recorded path, or NULL */
	bool has_address; /* false if it stands for a whole object, or its code outside functions */
	uint64_t address;
	enum address_kind kind;
	const struct symbol *symbol; /* or NULL */
};

/* The offset of a location that stands for a whole object, or for its code outside functions. */
#define ANYWHERE UINT64_MAX

/* Set all above `jit_registry`, and zero the rest. Use it only after a whole pass. */
struct symbolizer {
	struct catalog *catalog;
	struct branch_evidence *evidence;
	const struct search_path *search;
	const struct notes *notes;
	const struct selection
		*selection; /* If not NULL, tables show only the code that this selection names. */

	bool ignores_inlining;
	bool keeps_whole_names; /* in labels for people */

	struct jit_registry jit_registry;
	bool has_offered_objects; /* to that registry */
	ARRAY(struct dso *) dsos; /* by location_space() */
	struct dso spare;         /* returned when memory has run out */
	struct key_table named;   /* the symbols that have been demangled */
	ARRAY(const char *) names;
	struct function_labels labels; /* of the functions that have been shown */
	struct arena arena;
};

/* Returns a location's dso, and opens it if need be. Never NULL. */
struct dso *symbolizer_dso(struct symbolizer *symbolizer, struct location location);

struct symbolized symbolize(struct symbolizer *symbolizer, struct location location);

/* As symbolize(), for an address of the kind that dso_address() gives. */
struct symbolized symbolize_in(struct dso *dso, uint64_t address);

/*
 * The start of the function that holds an address, or ANYWHERE if none does. A function includes
 * its cold parts, and the copies that a JIT compiler made of it.
 */
uint64_t symbolized_function_start(struct symbolizer *symbolizer, const struct symbolized *where);

/* The same for a location. */
struct location symbolizer_function_of(struct symbolizer *symbolizer, struct location location);

/* As symbolize(), for a location whose offset may be ANYWHERE. */
struct symbolized symbolize_group(struct symbolizer *symbolizer, struct location location);

/* The result's `file` is NULL if the line is not known. */
struct source_line symbolized_line(const struct symbolized *where);

/* As dso_code(). */
struct pebt_bytes symbolized_code(const struct symbolized *where);

/*
 * The branch type that the hardware logged, if it never varied; else that of the decoded
 * instruction.
 */
enum branch_type symbolized_branch_type(const struct symbolized *source, const struct tally *tally);

/* Demangled. NULL if there is no symbol, or it has no name. */
const char *symbolizer_name(struct symbolizer *symbolizer, const struct symbol *symbol);

/* The same for a name that lives as long as the symbolizer. NULL gives NULL. */
const char *symbolizer_demangle(struct symbolizer *symbolizer, const char *name);

/* For people: the function_label() of a demangled name, unless whole names are kept. */
const char *symbolizer_label(struct symbolizer *symbolizer, const char *name);

/*
 * Whether function_matches() takes the symbol, which may be NULL, or the span holds a "0x" address.
 */
bool symbolizer_is_named(struct symbolizer *symbolizer, const struct symbol *symbol,
			 struct span span, const char *wanted);

/*
 * The same for the function of an address, or for the address alone if it has none. NULL takes all.
 */
bool symbolized_is_in(struct symbolizer *symbolizer, const struct symbolized *where,
		      const char *wanted);

/* Whether the selection wants some address among the `size` bytes from an address on. */
bool symbolizer_shows(struct symbolizer *symbolizer, const struct symbolized *where, uint64_t size);
bool symbolizer_shows_location(struct symbolizer *symbolizer, struct location location);

/* The recorded path of the location's object, or "". */
const char *symbolizer_path(const struct symbolizer *symbolizer, struct location location);

const char *address_kind_name(enum address_kind kind);

/* Whether memory ever ran out, so that some results are poorer than they should be. */
bool symbolizer_failed(const struct symbolizer *symbolizer);

void symbolizer_free(struct symbolizer *symbolizer);

#endif
