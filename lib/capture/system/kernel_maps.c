/* SPDX-License-Identifier: MIT */
#include "capture/system/kernel_maps.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/cursor.h"
#include "capture/system/system_files.h"
#include "model/object_list.h"

#define ANCHOR "_text"
#define KALLSYMS "/proc/kallsyms"
#define MODULES "/proc/modules"

enum {
	KALLSYMS_START_SIZE = 1 << 16
};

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
			return (struct pebt_bytes){ .data = value, .size = (size_t)size };
	}
	return (struct pebt_bytes){ 0 };
}

/* `module` is NULL for the kernel itself. */
static struct pebt_bytes build_id_of(const char *module, struct buffer *storage)
{
	char path[PATH_MAX] = "/sys/kernel/notes";

	if (module)
		snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", module);
	return read_build_id(storage, path);
}

/* Lines read like "ext4 983040 1 - Live 0xffffffffc0400000". Gives its name, or NULL at the end. */
static const char *next_module(char **text, struct span *span)
{
	for (char *line; (line = next_line(text));) {
		const char *address = strstr(line, " 0x"), *name = strsep(&line, " ");

		*span = address ? (struct span){ .address = strtoull(address, NULL, 16),
						 .size = strtoull(line, NULL, 10) }
				: (struct span){ 0 };
		if (span->address)
			return name;
	}
	return NULL;
}

static int ingest_map(struct ingest *ingest, const char *module, struct span span,
		      struct pebt_error *err)
{
	struct buffer storage = { 0 };
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_MAP);
	char path[PATH_MAX] = KERNEL_PATH;
	int ret;

	if (module)
		snprintf(path, sizeof(path), "[%s]", module);
	record->flags = PEBT_SIDEBAND_KERNEL;
	record->protection = PROTECTION_EXECUTE;
	record->start = span.address;
	record->length = span.size;
	record->offset = module ? 0 : span.address;
	draft.object.path = path;
	draft.object.anchor = module ? NULL : ANCHOR;
	draft.object.build_id = build_id_of(module, &storage);
	ret = ingest_sideband(ingest, &draft, err);
	buffer_free(&storage);
	return ret;
}

/* A line reads like "  01000000-01e01fff : Kernel code". Only on x86 is that exactly the text. */
static uint64_t read_text_size(struct buffer *storage)
{
#if defined(__x86_64__) || defined(__i386__)
	char *text = read_system_file(storage, "/proc/iomem");

	for (char *line; (line = next_line(&text));) {
		uint64_t first = strtoull(line, &line, 16);
		uint64_t last = *line == '-' ? strtoull(line + 1, &line, 16) : 0;

		if (last > first && strcmp(line, " : Kernel code") == 0)
			return last - first + 1;
	}
#endif
	(void)storage;
	return 0;
}

/*
 * The kernel takes a twentieth of a second to list its symbols, and the text starts among the
 * first.
 */
static struct span find_text(const char *anchor, struct buffer *storage)
{
	struct span span =
		kallsyms_find_text(read_system_start(storage, KALLSYMS_START_SIZE,
						     open_system_file(O_RDONLY, KALLSYMS)),
				   anchor);

	span.size = span.address && strcmp(anchor, ANCHOR) == 0 ? read_text_size(storage) : 0;
	return span.size ? span : kallsyms_find_text(read_system_file(storage, KALLSYMS), anchor);
}

int kernel_maps_ingest(struct ingest *ingest, struct pebt_error *err)
{
	struct buffer storage = { 0 };
	struct span span = find_text(ANCHOR, &storage);
	char *modules = read_system_file(&storage, MODULES);
	const char *module;
	int ret = 0;

	if (span.size)
		ret = ingest_map(ingest, NULL, span, err);
	else
		note(ingest->notes, "the kernel's addresses are hidden (see kernel.kptr_restrict), "
				    "so its samples have no object");
	while (ret == 0 && (module = next_module(&modules, &span)))
		ret = ingest_map(ingest, module, span, err);
	buffer_free(&storage);
	return ret;
}

bool kernel_maps_read_symbols(const struct pebt_object *object, struct contents *contents)
{
	struct buffer list = { 0 }, storage = { 0 };
	const char *module = NULL;
	struct span span = { 0 };
	bool ok;

	if (object->anchor && build_ids_match(object->build_id, build_id_of(NULL, &storage))) {
		span = find_text(object->anchor, &storage);
	} else if (*object->path == '[' || strstr(object->path, ".ko")) {
		char *modules = read_system_file(&list, MODULES);

		do
			module = next_module(&modules, &span);
		while (module && !build_ids_match(object->build_id, build_id_of(module, &storage)));
		span.size = module ? span.size : 0;
	}
	ok = !span.size ||
	     kallsyms_read(read_system_file(&storage, KALLSYMS), module, span, contents);
	buffer_free(&list);
	buffer_free(&storage);
	return ok;
}
