/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/code_reader.h"

#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/numbers.h"

static size_t read_memory(int memory, uint64_t address, void *bytes, size_t size)
{
	ssize_t got = pread(memory, bytes, size, (off_t)address);

	return got > 0 ? (size_t)got : 0;
}

/* NULL if the page cannot be cached. */
static const uint8_t *page_at(const struct code_reader *reader, uint64_t start)
{
	struct code_pages *pages = reader->pages;
	/* Forks have their code at the same addresses. */
	size_t slot = (start / CODE_PAGE_SIZE + (hash_word(0, (uint64_t)reader->memory) >> 32)) %
		      CODE_PAGE_COUNT;

	if (!pages || !span_holds(reader->mapping, start))
		return NULL;
	if (pages->tags[slot].start != start || pages->tags[slot].view != reader->view)
		pages->tags[slot] =
			(struct page_tag){ .start = start,
					   .view = read_memory(reader->memory, start,
							       pages->bytes[slot], CODE_PAGE_SIZE)
							   ? reader->view
							   : 0 };
	return pages->tags[slot].view ? pages->bytes[slot] : NULL;
}

size_t code_reader_read(const struct code_reader *reader, uint64_t address, void *bytes,
			size_t size)
{
	uint8_t *to = bytes;

	for (size_t done = 0, part; done < size; done += part) {
		size_t offset = (address + done) % CODE_PAGE_SIZE;
		const uint8_t *page = page_at(reader, address + done - offset);

		if (!page)
			return done +
			       read_memory(reader->memory, address + done, to + done, size - done);
		part = min_u64(size - done, CODE_PAGE_SIZE - offset);
		memcpy(to + done, page + offset, part);
	}
	return size;
}
