/* SPDX-License-Identifier: MIT */
/*
 * MiniDebugInfo: the symbols of a stripped file, as an xz-compressed ELF file in one of its
 * sections.
 */
#include "symbols/elf/elf_symbols.h"

#include "base/buffer.h"

#ifdef HAVE_LIBLZMA
#include <lzma.h>

enum {
	STEP = 1 << 16,
	MAX_SIZE = 1 << 28
};

bool mini_debuginfo_open(const struct elf_file *file, struct elf_file *inner)
{
	struct cursor packed = elf_file_section_data(file, ".gnu_debugdata").bytes;
	lzma_stream stream = { .next_in = packed.data, .avail_in = packed.size };
	struct buffer image = { 0 };
	lzma_ret result;
	bool ok;

	if (!packed.size)
		return true;
	result = lzma_stream_decoder(&stream, MAX_SIZE, 0);
	while (result == LZMA_OK && image.size < MAX_SIZE &&
	       (stream.next_out = buffer_extend(&image, STEP))) {
		stream.avail_out = STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		image.size -= stream.avail_out;
	}
	lzma_end(&stream);
	ok = !image.failed && result != LZMA_MEM_ERROR;
	if (result == LZMA_STREAM_END)
		elf_file_adopt_image(inner, &image);
	buffer_free(&image);
	return ok;
}
#else
bool mini_debuginfo_open(const struct elf_file *file, struct elf_file *inner)
{
	(void)file, (void)inner;
	return true;
}
#endif
