/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/code_window.h"

static struct code_pages *pages_of(struct family *family)
{
	if (!family->pages && (family->pages = malloc(sizeof(*family->pages))))
		memset(family->pages->tags, 0, sizeof(family->pages->tags));
	return family->pages;
}

struct code_window code_window_open(struct family *family, const struct member *member,
				    uint32_t number)
{
	const struct known_mapping *mapping = &family->mappings.items[number - 1];
	const struct settings *settings = &family->orders->settings;

	return (struct code_window){ .mapping = *mapping,
				     .reader = { .memory = member->memory,
						 .mapping = mapping->span,
						 .end = span_end(mapping->span),
						 .may_change = mapping->may_change,
						 .is_movable = mapping->is_movable,
						 .is_near = mapping->is_near,
						 .needs_operands = settings->cache_sets,
						 .needs_work = settings_need_work(settings),
						 .pages = mapping->may_change ||
									  mapping->is_anonymous
								  ? NULL
								  : pages_of(family),
						 .view = member->view } };
}

const struct mapped_function *code_window_function(const struct code_window *window, uint64_t pc,
						   uint64_t *end)
{
	const struct function_map *functions = window->mapping.functions;
	uint64_t offset = file_offset(&window->mapping, pc), end_offset = UINT64_MAX;
	const struct mapped_function *function =
		functions ? function_map_find(functions, offset, &end_offset) : NULL;

	*end = saturating_add(pc, end_offset - offset);
	return function;
}

void code_window_read(const struct code_window *window, uint64_t pc, struct source_fragment *source)
{
	struct code_reader reader = window->reader;
	const struct mapped_function *function =
		code_window_function(window, pc, &reader.function_end);

	source_fragment_read(source, &reader, pc);
	if (function && function->entry == file_offset(&window->mapping, pc))
		source->hook = (uint8_t)function->hook;
}
