/* SPDX-License-Identifier: MIT */
/* An ELF file, read through libelf. A zeroed one is closed. */
#ifndef SYMBOLS_ELF_ELF_FILE_H
#define SYMBOLS_ELF_ELF_FILE_H

#include <pebt/error.h>
#include <pebt/recording.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/file_image.h"
#include "model/contents.h"
#include "symbols/isa/isa.h"

struct elf_file {
	struct Elf *elf;
	uint32_t machine;
	bool is_relocatable; /* a kernel module, of which only .text is used */
	struct pebt_bytes build_id;
	struct file_image image;
	bool is_borrowed; /* its bytes are another's, and may not be written to */
	void *adopted;    /* the image, if it is to be freed with the file */
	bool has_fd;
	int fd;
	bool is_private; /* not everyone may read it */
	uint64_t inode;
	uint64_t time;  /* when it was last written, in ns since 1970 */
	uint64_t stamp; /* differs between files, and changes when one is written to */
};

struct elf_section {
	struct cursor bytes;
	uint64_t address, entry_size;
};

/*
 * It opens regular files only. When descriptors run short, it reads the whole file and
 * keeps none.
 */
int elf_file_open(struct elf_file *file, const char *path, struct pebt_error *err);

/* Opens an open file again, for another thread. The first must outlive the second. */
bool elf_file_open_again(struct elf_file *second, const struct elf_file *file);

/* The image must outlive the file. */
bool elf_file_open_image(struct elf_file *file, const void *image, size_t size);

/* The same, but it takes over the image if it succeeds. */
bool elf_file_adopt_image(struct elf_file *file, struct buffer *image);

/*
 * Whether the file was written to in place, after which reads from it are wrong. Deleting or
 * replacing an open file does no harm.
 */
bool elf_file_was_overwritten(const struct elf_file *file);

/* A hash of the file's content. Never 0. */
uint64_t elf_file_hash(const struct elf_file *file);

/* False for a separate debug file. */
bool elf_file_has_code(const struct elf_file *file);

/* Whether it is position-independent and names no interpreter, as a static PIE is too. */
bool elf_file_is_shared_object(const struct elf_file *file);

bool elf_file_has_full_symbols(const struct elf_file *file);
bool elf_file_has_lines(const struct elf_file *file);

/* The file name in .gnu_debuglink, or NULL. */
const char *elf_file_debug_link(const struct elf_file *file);

/* False when memory runs out. */
bool elf_file_read_segments(const struct elf_file *file, struct contents *contents);

/* The bytes at some link addresses, as far as they lie in one segment. There may be none. */
struct pebt_bytes elf_file_code(const struct elf_file *file, struct span span);

/* It is zeroed if there is none at the address. */
struct instruction elf_file_instruction(const struct elf_file *file, uint64_t address);

/* The type of a call that ends at the address, or BRANCH_UNKNOWN. */
enum branch_type elf_file_call_before(const struct elf_file *file, uint64_t address);

/* NULL if it has no section of that name. */
struct Elf_Scn *elf_file_section(const struct elf_file *file, const char *name);

/* The result has no bytes if the section is absent. */
struct elf_section elf_file_section_data(const struct elf_file *file, const char *name);

void elf_file_close(struct elf_file *file);

/* Appends none if the place of some code cannot be told. False when memory runs out. */
bool debug_segments_read(const struct elf_file *debug, struct contents *contents);

#endif
