/* SPDX-License-Identifier: MIT */
/* Reads the code of a process for translation. */
#ifndef CAPTURE_STEP_TRANSLATOR_CODE_READER_H
#define CAPTURE_STEP_TRANSLATOR_CODE_READER_H

#include <stdbool.h>
#include <stddef.h>

#include "model/span.h"

enum {
	CODE_PAGE_SIZE = 1 << 12,
	CODE_PAGE_COUNT = 1 << 10,
};

/* A cache of pages, since reading them costs as much as translating. Zero its tags to empty it. */
struct code_pages {
	struct page_tag {
		uint64_t start, view;
	} tags[CODE_PAGE_COUNT];
	uint8_t bytes[CODE_PAGE_COUNT][CODE_PAGE_SIZE];
};

struct code_reader {
	int memory;
	struct span mapping;
	uint64_t end;          /* of what may be run: that of the mapping, or of the one after it */
	uint64_t function_end; /* where a fragment must end, since another function follows */
	bool may_change;       /* without any system call, as where it is writable */
	bool is_movable;       /* other processes may have the same code at other addresses */
	bool is_near;          /* so that the cache can address its data relative to RIP */
	bool needs_operands;   /* of each instruction that uses memory */
	bool needs_work;       /* of each instruction */
	struct code_pages *pages; /* or NULL */
	/* It differs between processes, and changes when their code may have. It is never 0. */
	uint64_t view;
};

/* Gives how many bytes could be read. */
size_t code_reader_read(const struct code_reader *reader, uint64_t address, void *bytes,
			size_t size);

#endif
