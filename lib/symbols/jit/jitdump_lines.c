/* SPDX-License-Identifier: MIT */
/*
 * The V8 of Node 20 frees a file's name before it writes it. The name keeps its length, but malloc
 * has put pointers in its first bytes, and those have zeros. So a name is taken to end only where
 * an entry can start, and a damaged one is restored from the name of its function.
 */
#include "symbols/jit/jitdump_lines.h"

#include "base/words.h"

enum {
	ELF_HEADER_SIZE = 0x40,
	DAMAGED_BYTES = 16,
	RECORD_ALIGNMENT = 8,
};

/* It stands for the file of the line before. */
#define SAME_FILE "\xff"

static bool starts_entry(struct cursor rest, struct span load)
{
	uint64_t offset = cursor_u64(&rest, "address") - load.address;

	return cursor_ok(&rest) && (offset <= load.size || offset - load.size <= ELF_HEADER_SIZE);
}

/* Only padding follows the last name, so that one is at least as long as `least`, if it can be. */
static struct word read_file_name(struct cursor *record, struct span load, bool is_last,
				  size_t least)
{
	struct cursor start = *record;
	size_t left = cursor_left(record), size;

	do {
		cursor_string(record, "file");
		size = left - cursor_left(record) - 1;
	} while (cursor_ok(record) && (is_last ? cursor_left(record) >= RECORD_ALIGNMENT ||
							 (size < least && least < left)
					       : !starts_entry(*record, load)));
	return cursor_ok(record)
		       ? (struct word){ .text = (const char *)cursor_bytes(&start, size, "file"),
					.size = size }
		       : (struct word){ 0 };
}

static struct word undamaged_part(struct word file)
{
	return word_after(file, min_u64(file.size, DAMAGED_BYTES));
}

/* V8's names end in " FILE:LINE:COLUMN". No word, if that cannot be the damaged one. */
static struct word file_in_name(const char *function, struct word damaged)
{
	struct word name = word_of(function), file;

	word_split_last(&name, ':');
	word_split_last(&name, ':');
	if (name.size <= damaged.size || name.text[name.size - damaged.size - 1] != ' ')
		return (struct word){ 0 };
	file = word_after(name, name.size - damaged.size);
	return memcmp(undamaged_part(file).text, undamaged_part(damaged).text,
		      undamaged_part(file).size) == 0
		       ? file
		       : (struct word){ 0 };
}

/* For code that no optimising compiler made, V8 gives offsets in the bytecode as addresses. */
static bool has_lines_of_bytecode(const char *function)
{
	struct word name = word_of(function);

	word_split(&name, ':');
	return word_span(name, "~^");
}

bool jitdump_add_lines(struct jit_code *code, struct jit_load *load, struct cursor record)
{
	struct jit_line line = { .file = "" };
	size_t damaged_size = 0;

	if (cursor_u64(&record, "address") != load->span.address ||
	    has_lines_of_bytecode(load->name))
		return true;
	load->lines.first = code->lines.count;
	for (uint64_t count = cursor_u64(&record, "number of lines"); count > 0; count--) {
		struct word file;

		line.offset = cursor_u64(&record, "address") - load->span.address;
		line.line = cursor_u32(&record, "line");
		cursor_u32(&record, "column");
		file = read_file_name(&record, load->span, count == 1, damaged_size);
		if (!file.text) {
			code->lines.count = load->lines.first;
			break;
		}
		damaged_size = memchr(file.text, '\0', file.size) ? file.size : 0;
		if (damaged_size)
			file = file_in_name(load->name, file);
		if (!file.size)
			line.file = "";
		else if (!word_is(file, SAME_FILE) && !word_is(file, line.file))
			line.file = arena_printf(&code->arena, "%.*s", WORD(file));
		if (!line.file || !array_append(&code->lines, line))
			return false;
	}
	load->lines.end = code->lines.count;
	return true;
}

/*
 * `perf inject` puts code after an ELF header, and V8 adds the size of that to the address of each
 * line. Compilers that do not are known by a line that starts sooner.
 */
void jitdump_settle_lines(struct jit_code *code)
{
	array_each (line, &code->lines)
		if (line->offset < ELF_HEADER_SIZE)
			return;
	array_each (line, &code->lines)
		line->offset -= ELF_HEADER_SIZE;
}
