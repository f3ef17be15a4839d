/* SPDX-License-Identifier: MIT */
/* One object as the analyses see it: what the traces carry of it first, and then its files. */
#ifndef QUERY_NAMING_DSO_H
#define QUERY_NAMING_DSO_H

#include "base/notes.h"
#include "symbols/elf/search.h"
#include "symbols/isa/x86.h"

enum address_kind {
	ADDRESS_LINK,     /* as objdump shows it */
	ADDRESS_OFFSET,   /* in the file, whose segments are unknown */
	ADDRESS_RUN_TIME, /* in no file */
};

/* Zeroed, it stands for memory of which nothing is known. */
struct dso {
	/* Set these before dso_open(). */
	const struct pebt_object *object;
	const struct search_path *search; /* NULL if no file can hold it */
	const struct notes *notes;
	bool is_run_time;
	struct provenance provenance;
	known_branch_list known_branches;

	bool is_open, searched, was_read, remarked;
	bool failed; /* memory ran out */
	struct contents embedded;
	struct binary binary;
	struct contents scratch;
};

/* Takes over `embedded`. Its files are looked for only once something is not found there. */
void dso_open(struct dso *dso, struct contents *embedded);

/* The rest take the addresses that this gives. False if the offset lies outside its segments. */
bool dso_address(const struct dso *dso, uint64_t offset, uint64_t *address);
enum address_kind dso_address_kind(const struct dso *dso);

/* Whichever contents dso_address() goes by. */
const struct contents *dso_layout(const struct dso *dso);

/* All that its files have, whatever the traces carry. */
const struct contents *dso_file_contents(struct dso *dso);

/* Its name is empty if only the function's bounds are known. NULL if not even those are. */
const struct symbol *dso_function(struct dso *dso, uint64_t address);

/* Its file is NULL if it is not known. */
struct source_line dso_line(struct dso *dso, uint64_t address);

/* ELF's number for it, or 0. */
uint32_t dso_machine(const struct dso *dso);

/* Bytes from the address on, or none if they are not at hand or could not be decoded. */
struct pebt_bytes dso_code(struct dso *dso, uint64_t address);

/* Whether it is the kernel, or one of its modules. */
bool dso_is_kernel(const struct dso *dso);

/* Code that a kernel loads is patched, so its direct branches may not go where the file says. */
bool dso_is_patched(const struct dso *dso);

void dso_close(struct dso *dso);

#endif
