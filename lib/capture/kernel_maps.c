/* SPDX-License-Identifier: MIT */
#include "capture/kernel_maps.h"

#include <elf.h>
#include <stdio.h>

#include "base/cursor.h"
#include "capture/system_files.h"

#define ANCHOR "_text"

/* Notes are padded to four bytes. */
static struct pebt_bytes read_build_id(struct buffer *storage, const char *path)
{
	struct cursor notes = { 0 };

	if (read_system_file(storage, "%s", path))
		notes = cursor_over(storage->data, storage->size);
	while (cursor_left(&notes)) {
		uint64_t name_size = cursor_u32(&notes, "name size"),
			 size = cursor_u32(&notes, "size");
		uint32_t type = cursor_u32(&notes, "type");
		const uint8_t *name = cursor_items(&notes, (name_size + 3) / 4, 4, "name");
		const uint8_t *value = cursor_items(&notes, (size + 3) / 4, 4, "value");

		if (cursor_ok(&notes) && type == NT_GNU_BUILD_ID &&
		    name_size == sizeof(ELF_NOTE_GNU) &&
		    memcmp(name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0 &&
		    size <= PEBT_MAX_BUILD_ID)
			return (struct pebt_bytes){ value, (size_t)size };
	}
	return (struct pebt_bytes){ 0 };
}

static int ingest_map(struct ingest *ingest, struct pebt_object object, const char *notes_path,
		      struct span span, struct pebt_error *err)
{
	struct buffer storage = { 0 };
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_MAP);
	int ret;

	record->flags = PEBT_SIDEBAND_KERNEL;
	record->protection = PROTECTION_EXECUTE;
	record->start = span.address;
	record->length = span.size;
	record->offset = object.anchor ? span.address : 0;
	draft.object.path = object.path;
	draft.object.anchor = object.anchor;
	draft.object.build_id = read_build_id(&storage, notes_path);
	ret = ingest_sideband(ingest, &draft, err);
	buffer_free(&storage);
	return ret;
}

/* Lines read like "ffffffff81000000 T _text". */
static struct span find_text(char *symbols)
{
	struct span text = { 0 };
	char *line, *rest;

	while (!text.size && (line = next_line(&symbols))) {
		uint64_t address = strtoull(line, &rest, 16);
		const char *name = strrchr(rest, ' ');

		if (name && strcmp(name + 1, ANCHOR) == 0)
			text.address = address;
		else if (name && strcmp(name + 1, "_etext") == 0 && text.address)
			text.size = address - text.address;
	}
	return text;
}

/* Lines read like "ext4 983040 1 - Live 0xffffffffc0400000". */
static int ingest_module(struct ingest *ingest, char *line, struct pebt_error *err)
{
	const char *address = strstr(line, " 0x"), *name = strsep(&line, " ");
	char path[128], notes_path[256];
	struct span span = { 0 };

	if (address)
		span = (struct span){ strtoull(address, NULL, 16), strtoull(line, NULL, 10) };
	if (!span.address)
		return 0;
	snprintf(path, sizeof(path), "[%s]", name);
	snprintf(notes_path, sizeof(notes_path), "/sys/module/%s/notes/.note.gnu.build-id", name);
	return ingest_map(ingest, (struct pebt_object){ .path = path }, notes_path, span, err);
}

int kernel_maps_ingest(struct ingest *ingest, struct pebt_error *err)
{
	const struct pebt_object kernel = { .path = KERNEL_PATH, .anchor = ANCHOR };
	struct buffer storage = { 0 };
	struct span text = find_text(read_system_file(&storage, "/proc/kallsyms"));
	char *modules = read_system_file(&storage, "/proc/modules"), *line;
	int ret = 0;

	if (text.size)
		ret = ingest_map(ingest, kernel, "/sys/kernel/notes", text, err);
	else
		note(ingest->notes, "the kernel's addresses are hidden (see kernel.kptr_restrict), "
				    "so its samples have no object");
	while (ret == 0 && (line = next_line(&modules)))
		ret = ingest_module(ingest, line, err);
	buffer_free(&storage);
	return ret;
}
