/* SPDX-License-Identifier: MIT */
/* One object as the analyses see it: what the traces carry of it first, and then its files. */
#ifndef ANALYSIS_MODULE_H
#define ANALYSIS_MODULE_H

#include "base/notes.h"
#include "object/search.h"
#include "object/x86.h"

enum address_kind {
	ADDRESS_LINK,     /* as objdump shows it */
	ADDRESS_OFFSET,   /* in the file, whose segments are unknown */
	ADDRESS_RUN_TIME, /* in no file */
};

/* Zeroed, it stands for memory of which nothing is known. */
struct module {
	/* Set these before module_open(). */
	const struct pebt_object *object;
	const struct search_path *search; /* NULL if no file can hold it */
	const struct notes *notes;
	bool is_run_time;
	struct provenance provenance;
	witness_list witnesses;

	bool is_open, searched, was_read, remarked;
	bool failed; /* memory ran out */
	struct contents embedded;
	struct binary binary;
	struct contents scratch;
};

/* Takes over `embedded`. Its files are looked for only once something is not found there. */
void module_open(struct module *module, struct contents *embedded);

/* The rest take the addresses that this gives. False if the offset lies outside its segments. */
bool module_address(const struct module *module, uint64_t offset, uint64_t *address);
enum address_kind module_address_kind(const struct module *module);

/* Whichever contents module_address() goes by. */
const struct contents *module_layout(const struct module *module);

/* All that its files have, whatever the traces carry. */
const struct contents *module_file_contents(struct module *module);

/* Its name is empty if only the function's bounds are known. NULL if not even those are. */
const struct symbol *module_function(struct module *module, uint64_t address);

/* Its file is NULL if it is not known. */
struct source_line module_line(struct module *module, uint64_t address);

/* ELF's number for it, or 0. */
uint32_t module_machine(const struct module *module);

/* Bytes from the address on, or none if they are not at hand or could not be decoded. */
struct pebt_bytes module_code(struct module *module, uint64_t address);

/* Whether it is the kernel, or one of its modules. */
bool module_is_kernel(const struct module *module);

/* Code that a kernel loads is patched, so its direct branches may not go where the file says. */
bool module_is_patched(const struct module *module);

void module_close(struct module *module);

#endif
