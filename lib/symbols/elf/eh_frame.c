/* SPDX-License-Identifier: MIT */
/* The bounds of the functions in an ELF file's unwind table, which stripping leaves in place. */
#include "symbols/elf/elf_symbols.h"

#include <libelf.h>

/* The LSB's "DWARF Exception Header Encoding". libdw reads this table, but not its pointers. */
enum {
	FORMAT_POINTER = 0x00,
	FORMAT_2_BYTES = 0x02,
	FORMAT_8_BYTES = 0x04,
	FORMAT_SIZE_MASK = 0x07,
	FORMAT_SIGNED = 0x08,
	BASE_MASK = 0x70,
	BASE_OWN_ADDRESS = 0x10,
	ENCODING_UNKNOWN = 0xff,
};

struct eh_frame eh_frame_open(const struct elf_file *file)
{
	const char *identity = elf_getident(file->elf, NULL);

	if (!identity || file->is_relocatable || identity[EI_DATA] != ELFDATA2LSB)
		return (struct eh_frame){ .section = { .bytes = cursor_over(NULL, 0) } };
	return (struct eh_frame){ .section = elf_file_section_data(file, ".eh_frame"),
				  .pointer_size = identity[EI_CLASS] == ELFCLASS64 ? 8 : 4 };
}

static uint64_t read_number(const struct eh_frame *table, struct cursor *bytes, unsigned encoding)
{
	unsigned format = encoding & FORMAT_SIZE_MASK;
	size_t size = format == FORMAT_POINTER ? table->pointer_size : (size_t)1 << (format - 1);
	uint64_t number;

	if (format != FORMAT_POINTER && (format < FORMAT_2_BYTES || format > FORMAT_8_BYTES)) {
		cursor_reject(bytes, "a pointer's encoding", "is unknown");
		return 0;
	}
	number = cursor_le(bytes, size, "pointer");
	return encoding & FORMAT_SIGNED ? sign_extend(number, 8 * size) : number;
}

/* The pointer encoding of the FDEs that share the CIE at this offset. */
static unsigned address_encoding(const struct eh_frame *table, uint64_t offset)
{
	struct cursor section = cursor_over(table->section.bytes.data, table->section.bytes.size),
		      entry;
	unsigned encoding = FORMAT_POINTER, version;
	const char *letter;

	cursor_bytes(&section, offset, "earlier entries");
	entry = cursor_slice(&section, cursor_u32(&section, "length"), "entry");
	cursor_u32(&entry, "id");
	version = cursor_u8(&entry, "version");
	letter = cursor_string(&entry, "augmentation");
	cursor_varint(&entry, "code alignment");
	cursor_varint(&entry, "data alignment");
	if (version == 1)
		cursor_u8(&entry, "return register");
	else
		cursor_varint(&entry, "return register");
	for (; *letter && *letter != 'R'; letter++) {
		if (*letter == 'z')
			cursor_varint(&entry, "augmentation size");
		else if (*letter == 'L')
			cursor_u8(&entry, "handler data's encoding");
		else if (*letter == 'P')
			read_number(table, &entry, cursor_u8(&entry, "personality's encoding"));
	}
	if (*letter)
		encoding = cursor_u8(&entry, "address encoding");
	return cursor_ok(&entry) ? encoding : ENCODING_UNKNOWN;
}

bool eh_frame_next(struct eh_frame *table, struct span *function)
{
	struct cursor *section = &table->section.bytes;

	for (uint32_t length; (length = cursor_u32(section, "length"));) {
		uint64_t start = section->position;
		struct cursor entry = cursor_slice(section, length, "entry");
		uint32_t distance_to_common = cursor_u32(&entry, "common entry");
		unsigned encoding = distance_to_common
					    ? address_encoding(table, start - distance_to_common)
					    : ENCODING_UNKNOWN;
		uint64_t base =
			encoding & BASE_MASK ? table->section.address + start + entry.position : 0;

		function->address = base + read_number(table, &entry, encoding);
		function->size = read_number(table, &entry, encoding);
		if (cursor_ok(&entry) && (encoding & BASE_MASK) <= BASE_OWN_ADDRESS)
			return true;
	}
	return false;
}
