/* SPDX-License-Identifier: MIT */
/*
 * An object opened for its names and code. Lookups try what the traces embed first, and then the
 * object's files on disk.
 */
#ifndef QUERY_NAMING_DSO_H
#define QUERY_NAMING_DSO_H

#include "base/notes.h"
#include "base/string_table.h"
#include "symbols/isa/isa.h"
#include "symbols/search/search.h"

enum address_kind {
	ADDRESS_LINK,     /* as objdump shows it */
	ADDRESS_OFFSET,   /* a file offset, because the segments are unknown */
	ADDRESS_RUN_TIME, /* a run-time address that is in no file */
};

/* Zeroed, it stands for memory of which nothing is known. */
struct dso {
	/* Set these before dso_open(). */
	const struct pebt_object *object;
	const struct search_path *search; /* NULL if no file can hold it */
	const struct notes *notes;
	bool is_run_time;
	struct provenance provenance;
	struct jit_files jit;
	known_branch_list known_branches;

	bool is_open, searched, was_read, remarked;
	bool has_restored_names; /* its files' names have replaced pseudonyms */
	bool has_offered_names;  /* to the symbolizer's labels */
	bool failed;             /* memory ran out */
	struct contents embedded;
	struct binary binary;
	struct contents scratch;
	struct key_table scoped_functions; /* whose scopes have been read from the files */
	ARRAY(struct contents) scopes;
	struct key_table
		described; /* the variables and instructions that the files were asked about */
	ARRAY(struct contents) descriptions;
	/* The symbols of one name, by name and by symbol. Each is an index plus 1, or 0. */
	struct string_table names;
	u32_array first_namesakes, next_namesakes;
	const struct symbol *last_whole; /* the last that was found to be no cold part */
	struct key_table cold_parts;
	u64_array owners; /* parallel to those */
};

/*
 * Takes over `embedded`. The object's files are searched for only when `embedded` lacks
 * something.
 */
void dso_open(struct dso *dso, struct contents *embedded);

/*
 * Converts an offset to the kind of address that the functions below take. False if the offset lies
 * outside the object's segments.
 */
bool dso_address(const struct dso *dso, uint64_t offset, uint64_t *address);
uint64_t dso_offset(const struct dso *dso, uint64_t address); /* the reverse */
enum address_kind dso_address_kind(const struct dso *dso);

/* The contents, embedded or from a file, whose segments dso_address() uses. */
const struct contents *dso_layout(const struct dso *dso);

/* The contents of the object's files, regardless of what the traces embed. */
const struct contents *dso_file_contents(struct dso *dso);

/* The function at an address, or NULL. Its name is empty if only its bounds are known. */
const struct symbol *dso_function(struct dso *dso, uint64_t address);

/* The result's `file` is NULL if the line is not known. */
struct source_line dso_line(struct dso *dso, uint64_t address);

/* Contents in which to look for the scopes at an address. They live until the next call. */
const struct contents *dso_scopes(struct dso *dso, uint64_t address);

/* The variable at an address, and its field there. Either may be NULL. */
const struct variable *dso_variable(struct dso *dso, uint64_t address, const struct field **field);

/* The field that an instruction touches, or NULL. */
const struct field *dso_accessed_field(struct dso *dso, uint64_t address);

/* A JIT compiler may compile one function many times. Gives the lowest address with this name. */
uint64_t dso_first_copy(struct dso *dso, const struct symbol *symbol, const char *name);

/*
 * The start of the function whose cold part a symbol is, or else the symbol's own. Of several with
 * the right name, it is the one that jumps there.
 */
uint64_t dso_owner(struct dso *dso, const struct symbol *symbol);

/* A hash of its build-id, or else of its file. 0 if neither is known. */
uint64_t dso_build(const struct dso *dso);

/* The ELF machine number (e_machine), or 0. */
uint32_t dso_machine(const struct dso *dso);

/* The code from `address` on. It is empty if it is unavailable, or of a machine with no decoder. */
struct pebt_bytes dso_code(struct dso *dso, uint64_t address);

/* A walk over the instructions that start in a span. It is empty if `dso` is NULL. */
struct code_walk dso_walk(struct dso *dso, struct span span);

/* It is zeroed if `dso` is NULL, or the instruction is unknown. */
struct instruction dso_instruction(struct dso *dso, uint64_t address);

/* The recorded path, or "". */
static inline const char *dso_path(const struct dso *dso)
{
	return dso->object ? dso->object->path : "";
}

/* Whether it is the kernel, or one of its modules. */
bool dso_is_kernel(const struct dso *dso);

/* Code that a kernel loads is patched, so its direct branches may not go where the file says. */
bool dso_is_patched(const struct dso *dso);

void dso_close(struct dso *dso);

#endif
