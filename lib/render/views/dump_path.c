/* SPDX-License-Identifier: MIT */
#include "render/views/dump_path.h"

#include "render/views/dump_names.h"

void dump_path(struct fields *out, const struct path_finder *path, bool with_lines)
{
	fields_begin_list(out, "instructions");
	array_each (step, &path->steps) {
		const struct known_instruction *known =
			step->gap ? NULL : &path->known.items[step->instruction];
		const char *name =
			known ? symbolizer_name(path->symbolizer, known->where.symbol) : NULL;

		fields_begin_item(out, known ? "insn" : "gap");
		field_hex(out, "address", true, step->address);
		field_text(out, "symbol", name);
		field_hex(out, "symbol_offset", name,
			  name ? known->where.address - known->where.symbol->span.address : 0);
		field_text(out, "text", known ? known->text : NULL);
		field_text(out, "gap", step->gap);
		if (with_lines)
			dump_instruction_lines(out, path->symbolizer, known ? &known->where : NULL);
		fields_end_item(out);
	}
	fields_end_list(out);
}
