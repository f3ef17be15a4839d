/* SPDX-License-Identifier: MIT */
/* The side-band lines and header comments of `perf script`. */
#include "decode/script_line.h"

#include "base/compiler.h"
#include "model/mappings.h"

static bool take_hex(struct word *text, char end, uint64_t *number)
{
	return word_to_hex(word_trim(word_split(text, end)), number) && text->text;
}

static bool parse_build_id(struct word text, struct pebt_bytes *build_id, struct arena *arena)
{
	uint8_t *bytes = arena_alloc(arena, PEBT_MAX_BUILD_ID);

	for (; bytes && text.size >= 2 && build_id->size < PEBT_MAX_BUILD_ID;
	     text = word_after(text, 2)) {
		uint64_t byte;

		if (!word_to_hex((struct word){ .text = text.text, .size = 2 }, &byte))
			return false;
		bytes[build_id->size++] = (uint8_t)byte;
	}
	build_id->data = bytes;
	return !text.size;
}

static void set_path(struct word path, struct sideband_draft *draft, struct arena *arena)
{
	const char *text = arena_copy(arena, path.text, path.size);
	bool is_kernel = text && object_set_path(&draft->object, text);

	draft->record.flags = is_kernel || draft->record.pid == -1 ? PEBT_SIDEBAND_KERNEL : 0;
}

/* 7/7: [0x400000(0x1000) @ 0 DEVICE INODE GENERATION, or <BUILD-ID>]: r-xp PATH */
static bool parse_mapping(struct word text, struct sideband_draft *draft, struct arena *arena)
{
	struct pebt_sideband *record = &draft->record;
	struct word details, identity, permissions;

	if (!script_ids_parse(word_trim(word_split(&text, ':')), &record->pid, &record->tid) ||
	    !word_split(&text, '[').text || !take_hex(&text, '(', &record->start) ||
	    !take_hex(&text, ')', &record->length) || !word_split(&text, '@').text)
		return false;
	details = word_split(&text, ']');
	if (!word_to_hex(word_next(&details), &record->offset) || !word_take_prefix(&text, ":"))
		return false;
	identity = word_next(&details);
	if (word_take_prefix(&identity, "<") &&
	    !(word_take_suffix(&identity, ">") &&
	      parse_build_id(identity, &draft->object.build_id, arena)))
		return false;
	word_to_number(word_next(&details), &record->inode);
	permissions = word_next(&text);
	record->protection = PROTECTION_READ;
	for (size_t i = 0; i < permissions.size; i++)
		record->protection |= permissions.text[i] == 'x'   ? PROTECTION_EXECUTE
				      : permissions.text[i] == 'w' ? PROTECTION_WRITE
								   : 0U;
	set_path(word_trim(text), draft, arena);
	return permissions.size;
}

/* NAME:7/7 */
static bool parse_name(struct word text, struct pebt_sideband *record, struct arena *arena)
{
	struct word ids = word_split_last(&text, ':');

	text = word_trim(text);
	record->name = text.text ? arena_copy(arena, text.text, text.size) : NULL;
	return text.text && script_ids_parse(ids, &record->pid, &record->tid);
}

/* (7:8) */
static bool take_task(struct word *text, int32_t *pid, int32_t *tid)
{
	int32_t same;

	return word_split(text, '(').text && script_ids_parse(word_split(text, ':'), pid, &same) &&
	       script_ids_parse(word_split(text, ')'), tid, &same);
}

static bool parse_body(struct word text, struct sideband_draft *draft, struct arena *arena)
{
	struct pebt_sideband *record = &draft->record;

	if (word_take_prefix(&text, "MMAP2 ") || word_take_prefix(&text, "MMAP ")) {
		record->type = PEBT_MAP;
		return parse_mapping(text, draft, arena);
	}
	record->type = word_take_prefix(&text, "COMM exec:") ? PEBT_EXEC
		       : word_take_prefix(&text, "COMM:")    ? PEBT_NAME
		       : word_take_prefix(&text, "FORK")     ? PEBT_FORK
		       : word_take_prefix(&text, "EXIT")     ? PEBT_EXIT
		       : word_take_prefix(&text, "LOST ")    ? PEBT_LOST
							     : 0;
	if (record->type == PEBT_EXEC || record->type == PEBT_NAME)
		return parse_name(text, record, arena);
	if (record->type == PEBT_FORK || record->type == PEBT_EXIT)
		return take_task(&text, &record->pid, &record->tid) &&
		       take_task(&text, &record->parent_pid, &record->parent_tid);
	return !record->type || word_to_number(word_split_last(&text, ' '), &record->count);
}

bool script_record_parse(const struct script_line *line, struct sideband_draft *draft,
			 struct arena *arena)
{
	struct pebt_sideband *record = sideband_draft_start(draft, 0);
	bool ok = parse_body(line->body, draft, arena);

	record->time = line->time;
	record->cpu = line->cpu;
	record->has = (line->has & PEBT_HAS_CPU) | (line->time ? PEBT_HAS_TIME : 0U) |
		      (record->type == PEBT_LOST ? 0U : PEBT_HAS_THREAD);
	return ok;
}

void script_comment_parse(struct word text, struct description *description)
{
	struct pebt_recording *recording = &description->recording;
	const struct {
		const char *key, **field;
	} fields[] = { { .key = "# hostname", .field = &recording->host },
		       { .key = "# os release", .field = &recording->kernel },
		       { .key = "# cmdline", .field = &recording->command },
		       { .key = "# arch", .field = &description->cpu.architecture },
		       { .key = "# cpudesc", .field = &description->cpu.brand } };
	struct word key = word_trim(word_split(&text, ':')), value = word_trim(text);

	if (value.size && word_is(key, "# cpuid") && !description->cpu.identifier)
		description_set_cpu_id(description, value);
	for (size_t i = 0; value.size && i < COUNT_OF(fields); i++)
		if (word_is(key, fields[i].key) && !*fields[i].field)
			*fields[i].field = arena_copy(&description->arena, value.text, value.size);
}
