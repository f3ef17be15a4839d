/* SPDX-License-Identifier: MIT */
#include <inttypes.h>

#include "base/string_table.h"
#include "export/stacks.h"

struct folded_line {
	const char *frames;
	uint64_t events;
};

struct folder {
	struct sampled_stacks *stacks;
	struct string_table texts;
	ARRAY(struct folded_line) lines; /* parallel to the texts */
	u32_array path;
	struct buffer text;
};

void put_frame_name(struct buffer *out, struct symbolizer *symbolizer,
		    const struct symbolized *where, const char *inlined)
{
	const char *name = inlined ? symbolizer_demangle(symbolizer, inlined)
				   : symbolizer_name(symbolizer, where->symbol);
	bool needs_brackets = !name && !(where->object && *where->object == '[');

	put_plain(out, needs_brackets ? "[" : "");
	put_shown(out, name ? name : where->object ? path_file_name(where->object) : "unknown");
	put_plain(out, needs_brackets ? "]" : "");
}

/*
 * Makes a name safe. The format has no escapes, and takes a last word of digits for a
 * second count.
 */
static void disarm(uint8_t *name, size_t size)
{
	size_t end = size;

	for (size_t i = 0; i < size; i++)
		name[i] = name[i] == ';' ? ':' : name[i];
	while (end && strchr("0123456789.", name[end - 1]))
		end--;
	if (end && name[end - 1] == ' ')
		name[end - 1] = '_';
}

static void put_frame(struct folder *folder, const struct stack_frame *frame)
{
	const struct sampled_ips *ips = &folder->stacks->ips;
	struct symbolized where = symbolize(ips->symbolizer, ips->ips.items[frame->ip].location);
	size_t start = folder->text.size;

	put_frame_name(&folder->text, ips->symbolizer, &where, frame->source.inlined);
	if (!folder->text.failed)
		disarm(folder->text.data + start, folder->text.size - start);
	if (where.symbol && where.dso && dso_is_kernel(where.dso))
		put_plain(&folder->text, "_[k]");
}

static bool add_stack(struct folder *folder, size_t stack)
{
	uint32_t number;

	if (!sampled_stacks_path(folder->stacks, stack, &folder->path))
		return false;
	buffer_clear(&folder->text);
	for (size_t i = folder->path.count; i-- > 0;) {
		put_frame(folder, &folder->stacks->frames.items[folder->path.items[i]]);
		buffer_put_le(&folder->text, i ? ';' : '\0', 1);
	}
	number = folder->text.failed
			 ? KEY_NONE
			 : string_table_add(&folder->texts, (const char *)folder->text.data);
	if (number == KEY_NONE || !array_extend(&folder->lines, number + 1))
		return false;
	folder->lines.items[number] = (struct folded_line){
		.frames = folder->texts.strings.items[number],
		.events = saturating_add(folder->lines.items[number].events,
					 folder->stacks->by_stack.items[stack].events)
	};
	return true;
}

static int compare_lines(const void *first, const void *second)
{
	return strcmp(((const struct folded_line *)first)->frames,
		      ((const struct folded_line *)second)->frames);
}

bool write_folded(struct hot_report *report, uint32_t event_kind, struct sink *sink)
{
	struct sampled_stacks *stacks = &report->stacks;
	struct folder folder = { .stacks = stacks };
	bool ok = true;

	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++) {
		const struct grouped_ip *leaf = chained_leaf(stacks, stack);

		ok = !leaf ||
		     !identities_match_across_cores(stacks->ips.identities, event_kind,
						    leaf->event_kind) ||
		     add_stack(&folder, stack);
	}
	array_sort(&folder.lines, compare_lines);
	for (size_t i = 0; ok && i < folder.lines.count && sink_pass_on(sink); i++)
		put_format(&sink->bytes, "%s %" PRIu64 "\n", folder.lines.items[i].frames,
			   folder.lines.items[i].events);
	string_table_free(&folder.texts);
	array_free(&folder.lines);
	array_free(&folder.path);
	buffer_free(&folder.text);
	return ok;
}
