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
	struct buffer names;
	ARRAY(struct index_range) frame_names; /* by frame: its slice of those, once `end` is set */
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

static void put_frame(struct folder *folder, uint32_t number)
{
	const struct stack_frame *frame = &folder->stacks->frames.items[number];
	struct index_range *name = &folder->frame_names.items[number];
	const struct sampled_ips *ips = &folder->stacks->ips;
	struct buffer *names = &folder->names;

	if (!name->end) {
		struct symbolized where =
			symbolize(ips->symbolizer, ips->ips.items[frame->ip].location);

		name->first = names->size;
		put_frame_name(names, ips->symbolizer, &where, frame->source.inlined);
		if (!names->failed)
			disarm(names->data + name->first, names->size - name->first);
		if (where.symbol && where.dso && dso_is_kernel(where.dso))
			put_plain(names, "_[k]");
		name->end = names->size;
	}
	folder->text.failed |= names->failed;
	if (!names->failed && name->end > name->first)
		buffer_put(&folder->text, names->data + name->first, name->end - name->first);
}

static bool add_stack(struct folder *folder, size_t stack)
{
	uint32_t number;

	if (!sampled_stacks_path(folder->stacks, stack, &folder->path) ||
	    !array_extend(&folder->frame_names, folder->stacks->frames.count))
		return false;
	buffer_clear(&folder->text);
	for (size_t i = folder->path.count; i-- > 0;) {
		put_frame(folder, folder->path.items[i]);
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
	buffer_free(&folder.names);
	array_free(&folder.frame_names);
	array_free(&folder.path);
	buffer_free(&folder.text);
	return ok;
}
