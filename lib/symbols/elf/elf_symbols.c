/* SPDX-License-Identifier: MIT */
#include "symbols/elf/elf_symbols.h"

#include <gelf.h>

#include "base/numbers.h"
#include "base/sort.h"

struct symbol_table {
	Elf *elf;
	Elf_Data *data;
	size_t names;
};

struct candidate {
	struct symbol symbol;
	uint64_t section_end;
};

struct candidates {
	ARRAY(struct candidate) list;
	sort_list order;
	ARRAY(struct symbol) sizeless; /* by address */
};

static struct symbol_table open_table(const struct elf_file *file)
{
	Elf_Scn *section =
		elf_file_section(file, elf_file_has_full_symbols(file) ? ".symtab" : ".dynsym");
	GElf_Shdr header;

	if (!section || !gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
		return (struct symbol_table){ 0 };
	return (struct symbol_table){ .elf = file->elf,
				      .data = elf_getdata(section, NULL),
				      .names = header.sh_link };
}

/* Gives NULL past the last one. */
static const char *get_symbol(const struct symbol_table *table, int index, GElf_Sym *symbol)
{
	const char *name;

	if (!table->data || !gelf_getsym(table->data, index, symbol))
		return NULL;
	name = elf_strptr(table->elf, table->names, symbol->st_name);
	return name ? name : "";
}

/* Assembly code often gives its functions no type. Arm's "$x" and "$d" only mark code and data. */
static bool may_be_function(const GElf_Sym *symbol, const char *name)
{
	unsigned type = GELF_ST_TYPE(symbol->st_info);

	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && *name != '$' && strncmp(name, ".L", 2) != 0);
}

/* Lower is better: `write` before `__write`, then global before weak before local. */
static uint64_t alias_rank(const GElf_Sym *symbol, const char *name)
{
	unsigned binding = GELF_ST_BIND(symbol->st_info);
	uint64_t underscores = strncmp(name, "_Z", 2) == 0 ? 0 : min_u64(strspn(name, "_"), 3);

	return underscores * 4 + (binding == STB_GLOBAL ? 0 : binding == STB_WEAK ? 1 : 2);
}

static bool gather(const struct elf_file *file, struct candidates *found)
{
	struct symbol_table table = open_table(file);
	Elf_Scn *only = file->is_relocatable ? elf_file_section(file, ".text") : NULL;
	const char *name;
	GElf_Sym symbol;

	for (int i = 0; (name = get_symbol(&table, i, &symbol)); i++) {
		Elf_Scn *section = *name && may_be_function(&symbol, name)
					   ? elf_getscn(file->elf, symbol.st_shndx)
					   : NULL;
		/* On 32-bit Arm the lowest bit marks Thumb code. */
		uint64_t address =
			file->machine == EM_ARM ? symbol.st_value & ~UINT64_C(1) : symbol.st_value;
		GElf_Shdr header;

		if (!section || (only && section != only) || !gelf_getshdr(section, &header) ||
		    !(header.sh_flags & SHF_EXECINSTR) ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		if (!array_append(&found->order,
				  ((struct sort_item){ .key = alias_rank(&symbol, name),
						       .value = found->list.count })) ||
		    !array_append(
			    &found->list,
			    ((struct candidate){ .symbol = { .span = { .address = address,
								       .size = symbol.st_size },
							     .name = name },
						 .section_end = header.sh_addr + header.sh_size })))
			return false;
	}
	return true;
}

static bool order_by_address(struct candidates *found)
{
	if (!sort_items(found->order.items, found->order.count))
		return false;
	for (size_t i = 0; i < found->order.count; i++)
		found->order.items[i].key =
			found->list.items[found->order.items[i].value].symbol.span.address;
	return sort_items(found->order.items, found->order.count);
}

/* A symbol with no size reaches to the next one, unless a sized one covers it. */
static bool add_symbols(struct candidates *found, struct contents *contents)
{
	const struct sort_item *order = found->order.items;
	uint64_t covered_until = 0;

	for (size_t first = 0, end; first < found->order.count; first = end) {
		for (end = first; end < found->order.count && order[end].key == order[first].key;
		     end++)
			covered_until = max_u64(
				covered_until,
				order[end].key +
					found->list.items[order[end].value].symbol.span.size);
		for (size_t i = first; i < end; i++) {
			struct candidate candidate = found->list.items[order[i].value];
			struct span *span = &candidate.symbol.span;
			uint64_t next = end < found->order.count ? order[end].key : UINT64_MAX;

			if (span->size && !array_append(&contents->symbols, candidate.symbol))
				return false;
			if (span->size || span->address < covered_until)
				continue;
			span->size = min_u64(next, candidate.section_end) - span->address;
			if (!array_append(&found->sizeless, candidate.symbol))
				return false;
		}
	}
	return true;
}

static void end_sizeless_at(struct candidates *found, uint64_t end)
{
	for (size_t i = spans_after(&found->sizeless, end - 1);
	     i-- > 0 && span_holds(found->sizeless.items[i].span, end);)
		found->sizeless.items[i].span.size = end - found->sizeless.items[i].span.address;
}

/* The next function may have lost its symbol, but the unwind table still has its bounds. */
static bool add_sizeless(const struct elf_file *file, struct candidates *found,
			 struct contents *contents)
{
	struct eh_frame table = eh_frame_open(file);

	for (struct span function; found->sizeless.count && eh_frame_next(&table, &function);) {
		end_sizeless_at(found, function.address);
		end_sizeless_at(found, span_end(function));
	}
	return array_append_all(&contents->symbols, &found->sizeless);
}

bool elf_symbols_read(const struct elf_file *file, struct contents *contents)
{
	struct candidates found = { 0 };
	bool ok = gather(file, &found) && order_by_address(&found) &&
		  add_symbols(&found, contents) && add_sizeless(file, &found, contents);

	array_free(&found.sizeless);
	array_free(&found.list);
	array_free(&found.order);
	return ok;
}

bool elf_symbols_read_variables(const struct elf_file *file, struct contents *contents)
{
	struct symbol_table table = open_table(file);
	sort_list order = { 0 };
	const char *name;
	GElf_Sym symbol;
	bool ok = true;

	for (int i = 0; ok && !file->is_relocatable && (name = get_symbol(&table, i, &symbol)); i++)
		if (*name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size &&
		    symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS)
			ok = array_append(&order,
					  ((struct sort_item){ .key = alias_rank(&symbol, name),
							       .value = (uint64_t)i }));
	ok = ok && sort_items(order.items, order.count);
	for (size_t i = 0; ok && i < order.count &&
			   (name = get_symbol(&table, (int)order.items[i].value, &symbol));
	     i++)
		ok = array_append(&contents->variables,
				  ((struct variable){ .span = { .address = symbol.st_value,
								.size = symbol.st_size },
						      .name = name }));
	array_free(&order);
	return ok;
}

bool elf_symbols_find(const struct elf_file *file, const char *wanted, uint64_t *address)
{
	struct symbol_table table = open_table(file);
	const char *name;
	GElf_Sym symbol;

	for (int i = 0; (name = get_symbol(&table, i, &symbol)); i++) {
		if (symbol.st_shndx != SHN_UNDEF && strcmp(name, wanted) == 0) {
			*address = symbol.st_value;
			return true;
		}
	}
	return false;
}
