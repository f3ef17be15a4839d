/* SPDX-License-Identifier: MIT */
#include "symbol_files.h"

#include <stdlib.h>

#include "../support/in_process.h"
#include "../support/tap.h"
#include "base/numbers.h"
#include "format/write/writer.h"
#include "symbols/embed/excerpt.h"
#include "symbols/jit/jit_clock.h"
#include "symbols/jit/jit_formats.h"
#include "symbols/unwind/frame_rules.h"

enum {
	MOST_FUNCTIONS = 32,
	BYTES_OF_EACH = 24,
	MOST_VARIABLES = 16
};

static const struct pebt_object object = { .size = sizeof(object), .path = "/seed/program" };

/* Whatever the file held, a trace that carries a part of it is sound. */
static void check_embedded(struct contents *contents)
{
	const struct pebt_writer_options options = { .size = sizeof(options), .threads = 1 };
	struct pebt_writer *writer;
	struct output output;

	CHECK(contents_sort(contents));
	scratch_file_open(FILE_OUT, &output);
	CHECK_EQUAL(writer_adopt(&output, &options, &writer, NULL), 0);
	CHECK_EQUAL(pebt_writer_add_object(writer, &object, NULL), 1);
	CHECK_EQUAL(writer_add_contents(writer, 1, contents, NULL), 0);
	CHECK_EQUAL(pebt_writer_finish(writer, NULL), 0);
	pebt_writer_close(writer);
	CHECK_EQUAL(run_pebt("verify OUT"), 0);
}

static void add_offset(const struct contents *contents, uint64_t address, u64_array *offsets)
{
	array_each (segment, &contents->segments)
		if (span_holds(segment->span, address))
			CHECK(array_append(offsets,
					   address - segment->span.address + segment->offset));
}

static void take_code(struct excerpt *excerpt, enum offset_kind kind)
{
	const struct contents *all = &excerpt->binary->contents;
	u64_array offsets = { 0 };

	for (size_t i = 0; i < min_u64(all->symbols.count, MOST_FUNCTIONS); i++)
		for (unsigned byte = 0; byte < BYTES_OF_EACH; byte++)
			add_offset(all, all->symbols.items[i].span.address + byte, &offsets);
	CHECK(excerpt_extend(excerpt, &offsets, kind));
	array_free(&offsets);
}

static void take_variables(struct excerpt *excerpt)
{
	const struct contents *all = &excerpt->binary->data.all;

	CHECK(binary_read_variables(excerpt->binary));
	for (size_t i = 0; i < min_u64(all->variables.count, MOST_VARIABLES); i++)
		CHECK(binary_add_variable(excerpt->binary, all->variables.items[i],
					  &excerpt->contents));
}

static void unwind_from(struct unwind_tables *tables, uint64_t address, struct pebt_bytes stack)
{
	struct frame_state state = { .stack = stack, .word_size = sizeof(uint64_t) };
	struct frame_rule usual = { 0 }, further = { 0 };

	for (unsigned number = 0; number < DWARF_REGISTER_COUNT; number++)
		frame_state_set(&state, number, number * sizeof(uint64_t));
	unwind_tables_find(tables, address, &usual);
	CHECK(unwind_tables_find_further(tables, address, address % 2, &further));
	elf_file_call_before(&tables->binary.code, address);
	if (usual.cfi.frame || further.cfi.frame)
		cfi_step(usual.cfi.frame ? &usual.cfi : &further.cfi, &state);
	free(usual.cfi.frame);
	free(further.cfi.frame);
}

static void unwind_functions(const struct contents *all, struct pebt_bytes file)
{
	struct unwind_tables tables = { 0 };
	struct buffer image = { 0 };

	buffer_put(&image, file.data, file.size);
	CHECK(elf_file_adopt_image(&tables.binary.code, &image) && unwind_tables_open(&tables));
	for (size_t i = 0;
	     tables.binary.code.elf && i < min_u64(all->symbols.count, MOST_FUNCTIONS); i++) {
		struct span function = all->symbols.items[i].span;

		unwind_from(&tables, function.address + function.size / 2, file);
	}
	unwind_tables_close(&tables);
}

void fuzz_binary(const uint8_t *data, size_t size)
{
	struct binary binary = { 0 };
	struct excerpt excerpt = { .binary = &binary, .level = EMBED_CODE };
	struct buffer image = { 0 };

	buffer_put(&image, data, size);
	if (size && elf_file_adopt_image(&binary.code, &image)) {
		CHECK(binary_read(&binary, &object, NULL));
		take_code(&excerpt, size % 2 ? OFFSETS_WITHIN_CALLS : OFFSETS_OF_INSTRUCTIONS);
		take_code(&excerpt, OFFSETS_OF_ACCESSES);
		take_variables(&excerpt);
		unwind_functions(&binary.contents,
				 (struct pebt_bytes){ .data = data, .size = size });
		CHECK(array_append_all(&excerpt.contents.segments, &binary.contents.segments));
		check_embedded(&excerpt.contents);
	}
	excerpt_free(&excerpt);
	binary_close(&binary);
	buffer_free(&image);
}

void fuzz_jit(const uint8_t *data, size_t size)
{
	struct binary binary = { 0 };
	struct excerpt excerpt = { .binary = &binary, .level = EMBED_CODE };
	struct jit_clock clock = { 0 };
	FILE *file = size ? fmemopen((void *)data, size, "r") : NULL;
	u64_array addresses = { 0 };

	if (!file)
		return;
	if (!jitdump_read(file, &binary.jit)) {
		rewind(file);
		perf_map_read(file, &binary.jit);
	}
	fclose(file);
	CHECK(jit_code_describe(&binary.jit, &binary.contents));
	jit_clock_see_mapping(&clock, &binary.jit, binary.jit.first_time);
	array_each (load, &binary.jit.loads) {
		const struct jit_load *found =
			jit_clock_find(&clock, &binary.jit, load->span.address, load->time);

		CHECK(!found || span_holds(found->span, load->span.address));
	}
	array_each (symbol, &binary.contents.symbols)
		CHECK(array_append(&addresses, symbol->span.address));
	CHECK(excerpt_extend(&excerpt, &addresses, OFFSETS_OF_INSTRUCTIONS));
	check_embedded(&excerpt.contents);
	array_free(&addresses);
	excerpt_free(&excerpt);
	binary_close(&binary);
}
