/* SPDX-License-Identifier: MIT */
/* What a mapping record means, whichever kernel or version of perf wrote it. */
#ifndef MODEL_MAPPINGS_H
#define MODEL_MAPPINGS_H

#include <stdbool.h>

#include "model/draft.h"

#define KERNEL_HALF (UINT64_C(1) << 63)

/* Call-chain entries from this value up are not addresses, but perf's PERF_CONTEXT_* markers. */
#define FIRST_CONTEXT_MARKER ((uint64_t)-4095)

/* Whether a call-chain entry is no place in memory. */
static inline bool frame_is_placeless(uint64_t address)
{
	return address >= FIRST_CONTEXT_MARKER || address == PEBT_CHAIN_GUESS ||
	       address == PEBT_CHAIN_FOLD || address == PEBT_CHAIN_MERGED;
}

/* What the callers are called that a chain lacks at its end, and that it may lack on its way. */
#define CUT_CHAIN_NAME "[truncated]"
#define GUESSED_CALLER_NAME "[guessed]"
#define FOLD_NAME "[recursion]"
#define MERGED_CALLEES_NAME "[merged]"

/* The default of kernel.perf_event_max_stack. */
enum {
	USUAL_MAX_STACK = 127
};

/* The marker before an address in user space that is not a return address. */
#define CONTEXT_USER ((uint64_t)-512)

/* The draft's record must have its object's number. */
struct pebt_mapping mapping_from_draft(const struct sideband_draft *draft);

/*
 * Sets an object's path. perf appends to the kernel's path the name of the symbol whose address it
 * gives as the offset; that symbol becomes the object's anchor. Returns true for the kernel.
 */
bool object_set_path(struct pebt_object *object, const char *path);

/* Whether no file backs this name, so that offsets in it mean nothing. */
bool path_is_anonymous(const char *path);

/* Whether a JIT compiler would map such a file only to share memory, as with a memfd. */
bool path_is_shared_memory(const char *path);

/* The anchor of code that is known only by its names, as that in `perf script` text is. */
#define TEXT_ANCHOR "0"

/* Such an object, in which an exact trace has a function for each kind of system call. */
#define SYSTEM_CALLS_PATH "[system calls]"

/* It is one object in all traces, though it has no build-id. */
bool path_is_system_calls(const char *path);

/* Whether its addresses are run-time addresses: its path is anonymous, or its anchor is a pid. */
bool object_is_anonymous(const struct pebt_object *object);

/* Whether a source file belongs to a language's library or to a package, and so not to the user. */
bool path_is_system_source(const char *path);

/* What follows the last slash. */
const char *path_file_name(const char *path);

/* The length of a library's file name up to the end of ".so", without its version. Else 0. */
size_t library_name_length(const char *file_name);

/* Whether it is a file, and by its name no library and no part of the kernel. */
bool path_is_program(const char *path);

/* Whether it is a library that comes with the system or the compiler, or the vdso. */
bool path_is_system_library(const char *path);

#endif
