/* SPDX-License-Identifier: MIT */
/* SFrame, the compact unwind table of the GNU assembler, in versions 1 to 3 for x86-64. */
#include "symbols/unwind/cfi.h"

/* The layouts are those of include/sframe.h in binutils. */
enum {
	MAGIC = 0xdee2,
	ABI_X86_64 = 3,
	FLAG_SORTED = 1 << 0,
	FLAG_STARTS_ARE_RELATIVE = 1 << 2, /* to their own fields, and not to the section */

	INFO_START_SIZE_MASK = 0xf,
	INFO_REPEATS = 1 << 4,
	INFO_SIGNAL_FRAME = 1 << 7,
	TYPE_MASK = 0x1f,

	ROW_USES_STACK_POINTER = 1 << 0,
	LARGEST_SIZE_CODE = 2,
};

static const size_t entry_sizes[] = { [1] = 17, [2] = 20, [3] = 16 };

struct table {
	unsigned version, flags;
	int32_t return_offset;
	uint32_t function_count;
	uint64_t address, entries_address;
	struct cursor entries, rows;
};

struct function {
	struct span span;
	struct cursor rows;
	uint32_t row_count;
	unsigned info, type, period;
};

static int64_t read_signed(struct cursor *bytes, size_t size, const char *field)
{
	return (int64_t)sign_extend(cursor_le(bytes, size, field), 8 * size);
}

static bool open_table(struct elf_section section, struct table *table)
{
	struct cursor *head = &section.bytes;
	unsigned magic = cursor_u16(head, "magic"), abi, extra;
	uint32_t entries, rows;

	*table = (struct table){ .address = section.address };
	table->version = cursor_u8(head, "version");
	table->flags = cursor_u8(head, "flags");
	abi = cursor_u8(head, "ABI");
	cursor_u8(head, "frame pointer's offset");
	table->return_offset = (int32_t)read_signed(head, 1, "return address's offset");
	extra = cursor_u8(head, "auxiliary header's size");
	table->function_count = cursor_u32(head, "functions");
	cursor_u64(head, "count and size of the rows");
	entries = cursor_u32(head, "offset of the functions");
	rows = cursor_u32(head, "offset of the rows");
	cursor_bytes(head, extra, "auxiliary header");
	table->entries_address = section.address + head->position + entries;
	table->entries = cursor_from(*head, entries);
	table->rows = cursor_from(*head, rows);
	return cursor_ok(head) && magic == MAGIC && abi == ABI_X86_64 && table->version >= 1 &&
	       table->version <= 3 && table->flags & FLAG_SORTED && table->function_count;
}

static struct function function_at(const struct table *table, uint64_t number)
{
	uint64_t offset = number * entry_sizes[table->version];
	struct cursor entry = cursor_from(table->entries, offset), *details;
	struct function function = { .span.address = table->flags & FLAG_STARTS_ARE_RELATIVE
							     ? table->entries_address + offset
							     : table->address };

	function.span.address += (uint64_t)read_signed(&entry, table->version < 3 ? 4 : 8, "start");
	function.span.size = cursor_u32(&entry, "size");
	function.rows = cursor_from(table->rows, cursor_u32(&entry, "first row"));
	details = table->version < 3 ? &entry : &function.rows;
	function.row_count = (uint32_t)cursor_le(details, table->version < 3 ? 4 : 2, "rows");
	function.info = cursor_u8(details, "info");
	function.type = table->version == 3 ? cursor_u8(details, "type") & TYPE_MASK : 0;
	function.period = table->version >= 2 ? cursor_u8(details, "size of a repeated block") : 0;
	return function;
}

static struct function function_near(const struct table *table, uint64_t address)
{
	uint64_t low = 0, high = table->function_count;

	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		if (function_at(table, middle).span.address <= address)
			low = middle;
		else
			high = middle;
	}
	return function_at(table, low);
}

/* SFrame says nothing of the other registers that a function saves. */
static struct frame_recipe read_row(const struct table *table, struct cursor *row)
{
	unsigned info = cursor_u8(row, "info"), count = info >> 1 & 0xf, size_code = info >> 5 & 3;
	size_t size = (size_t)1 << size_code;
	struct cursor offsets = cursor_slice(row, count * size, "offsets");
	struct frame_recipe recipe = { 0 };
	struct term frame = { .kind = TERM_SUM,
			      .base = info & ROW_USES_STACK_POINTER ? DWARF_SP : DWARF_BP };

	if (!count)
		return recipe;
	frame.offset = (int32_t)read_signed(&offsets, size, "frame");
	recipe.registers[DWARF_SP] = frame;
	recipe.registers[DWARF_IP] = term_load(term_plus(frame, table->return_offset));
	recipe.registers[DWARF_BP] =
		count > 1
			? term_load(term_plus(frame, read_signed(&offsets, size, "frame pointer")))
			: (struct term){ .kind = TERM_SUM, .base = DWARF_BP };
	return recipe;
}

bool sframe_find(struct elf_section section, uint64_t address, struct frame_recipe *recipe)
{
	struct function function;
	struct table table;
	unsigned size_code;
	uint64_t offset;
	bool found = false;

	if (!open_table(section, &table))
		return false;
	function = function_near(&table, address);
	size_code = function.info & INFO_START_SIZE_MASK;
	if (!span_holds(function.span, address) || size_code > LARGEST_SIZE_CODE || function.type ||
	    function.info & INFO_SIGNAL_FRAME || (function.info & INFO_REPEATS && !function.period))
		return false;
	offset = address - function.span.address;
	if (function.info & INFO_REPEATS)
		offset %= function.period;
	for (; function.row_count-- && cursor_ok(&function.rows) &&
	       cursor_le(&function.rows, (size_t)1 << size_code, "start") <= offset;
	     found = true)
		*recipe = read_row(&table, &function.rows);
	return found && cursor_ok(&function.rows);
}
