/* SPDX-License-Identifier: MIT */
#include "object/binary.h"

#include <sys/stat.h>

#include "base/error.h"
#include "model/object_list.h"
#include "object/elf_symbols.h"
#include "object/x86.h"

enum {
	/* Interrupts and faults are recorded as branches too, so a few may fit no instruction. */
	MIN_PERCENT_AGREEING = 90,
	/* Fewer could agree with an unrelated file by chance. */
	MIN_WITNESSES_FOR_OTHER_NAME = 4,
};

struct search {
	struct binary *binary;
	const struct pebt_object *object;
	struct witnesses witnesses;
	const char *sysroot;
	const char *objection; /* to the first file that looked right and was not */
	struct arena arena;
};

const char *path_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

int search_path_check(const struct search_path *search, struct pebt_error *err)
{
	struct stat status;

	for (size_t i = 0; i < search->binary_count; i++) {
		struct elf_file file;
		int ret = elf_file_open(&file, search->binaries[i], err);

		if (ret < 0)
			return ret;
		elf_file_close(&file);
	}
	if (search->sysroot && (stat(search->sysroot, &status) < 0 || !S_ISDIR(status.st_mode)))
		return error_set(err, PEBT_EIO, "%s: not a directory", search->sysroot);
	return 0;
}

static bool agrees(const struct elf_file *file, const struct contents *layout,
		   const struct witness *witness)
{
	struct instruction instruction;
	uint64_t from, to;

	if (!contents_address(layout, witness->from, &from) ||
	    !x86_decode(file->machine, elf_file_code(file, from), from, &instruction) ||
	    instruction.flow == FLOW_NEXT)
		return false;
	return !instruction.is_direct ||
	       (witness->stays_inside && contents_address(layout, witness->to, &to) &&
		to == instruction.target);
}

static bool code_fits(const struct elf_file *file, struct witnesses witnesses)
{
	struct contents layout = { 0 };
	size_t agreeing = 0;

	if (elf_file_read_segments(file, &layout))
		for (size_t i = 0; i < witnesses.count; i++)
			agreeing += agrees(file, &layout, &witnesses.items[i]);
	contents_free(&layout);
	return agreeing * 100 >= witnesses.count * MIN_PERCENT_AGREEING;
}

/* Gives why the file is not the object, or NULL if it is. */
static const char *find_objection(struct search *search, const struct elf_file *file,
				  bool has_its_name)
{
	const struct pebt_object *object = search->object;
	bool checkable = x86_decodes(file->machine) && !object->anchor;

	if (object->build_id.size) {
		if (build_ids_match(object->build_id, file->build_id))
			return NULL;
		return file->build_id.size ? "its build-id is not the recorded one"
					   : "it lacks the recorded build-id";
	}
	if (search->binary->code.elf)
		return build_ids_match(search->binary->code.build_id, file->build_id)
			       ? NULL
			       : "it is from another build";
	if (!elf_file_has_code(file))
		return "it has no code to check, and the recording has no build-id";
	if (!has_its_name && (!checkable || search->witnesses.count < MIN_WITNESSES_FOR_OTHER_NAME))
		return "nothing ties it to the object";
	return !checkable || code_fits(file, search->witnesses)
		       ? NULL
		       : "the recorded branches do not fit its code";
}

static bool is_complete(const struct binary *binary)
{
	return binary->code.elf && (binary->debug.elf || elf_file_has_full_symbols(&binary->code));
}

static void consider(struct search *search, const char *path, bool has_its_name)
{
	struct binary *binary = search->binary;
	const char *objection;
	struct elf_file file;

	if (!path || is_complete(binary) || elf_file_open(&file, path, NULL) < 0)
		return;
	objection = find_objection(search, &file, has_its_name);
	if (objection && has_its_name && !search->objection)
		search->objection =
			arena_printf(&search->arena, "%s is not used: %s", path, objection);
	if (!objection && !binary->code.elf && elf_file_has_code(&file)) {
		binary->code = file;
		binary->path = arena_string(&binary->contents.arena, path);
	} else if (!objection && !binary->debug.elf && elf_file_has_full_symbols(&file)) {
		binary->debug = file;
	} else {
		elf_file_close(&file);
	}
}

static void consider_build_id(struct search *search, const char *root, struct pebt_bytes build_id)
{
	/* perf pads a short build-id with zeros to 20 bytes, and these are the lengths in use. */
	static const size_t sizes[] = { PEBT_MAX_BUILD_ID, 16, 8 };

	for (size_t i = 0; i < COUNT_OF(sizes) && build_id.size > 1; i++) {
		struct pebt_bytes shorter = { build_id.data,
					      sizes[i] < build_id.size ? sizes[i] : build_id.size };
		struct build_id_text id = build_id_text(shorter);
		const char *stem;

		if (!build_ids_match(shorter, build_id))
			return;
		stem = arena_printf(&search->arena, "%s/usr/lib/debug/.build-id/%.2s/%s", root,
				    id.text, id.text + 2);
		consider(search, stem, false);
		consider(search, stem ? arena_printf(&search->arena, "%s.debug", stem) : NULL,
			 false);
	}
}

/* The places that gdb looks in. */
static void consider_debug_link(struct search *search)
{
	const char *link = elf_file_debug_link(&search->binary->code);
	const char *found = search->binary->path, *recorded = search->object->path;
	struct arena *arena = &search->arena;

	if (!link || !found)
		return;
	consider(search,
		 arena_printf(arena, "%.*s%s", (int)(path_file_name(found) - found), found, link),
		 false);
	consider(search,
		 arena_printf(arena, "%.*s.debug/%s", (int)(path_file_name(found) - found), found,
			      link),
		 false);
	consider(search,
		 arena_printf(arena, "%s/usr/lib/debug%.*s%s", search->sysroot,
			      (int)(path_file_name(recorded) - recorded), recorded, link),
		 false);
}

static void consider_given(struct search *search, const struct search_path *given)
{
	for (size_t i = 0; i < given->binary_count; i++)
		consider(search, given->binaries[i],
			 strcmp(path_file_name(given->binaries[i]),
				path_file_name(search->object->path)) == 0);
}

static void look_everywhere(struct search *search, const struct search_path *given)
{
	const struct pebt_object *object = search->object;
	const struct binary *binary = search->binary;
	struct pebt_bytes build_id;

	consider_given(search, given);
	if (*object->path == '/' && given->sysroot)
		consider(search, arena_printf(&search->arena, "%s%s", given->sysroot, object->path),
			 true);
	/*
	 * A relative path was relative to some other directory, so only a build-id can vouch for
	 * it.
	 */
	if (*object->path == '/' || (*object->path != '[' && object->build_id.size))
		consider(search, object->path, true);
	if (!object->build_id.size && binary->code.elf)
		consider_given(search, given);
	consider_debug_link(search);
	build_id = object->build_id.size ? object->build_id : binary->code.build_id;
	if (given->sysroot)
		consider_build_id(search, given->sysroot, build_id);
	consider_build_id(search, "", build_id);
}

/* A kernel's offsets count from its anchor symbol, not from the start of the file. */
static bool read_layout(struct binary *binary, const struct elf_file *symbols, const char *anchor)
{
	struct segment whole = { .executable = true };

	if (!anchor)
		return elf_file_read_segments(&binary->code, &binary->contents);
	if (!elf_symbols_find(symbols, anchor, &whole.span.address))
		return true;
	whole.span.size = ~whole.span.address;
	return array_append(&binary->contents.segments, whole);
}

static bool read_contents(struct binary *binary, const struct pebt_object *object)
{
	const struct elf_file *symbols = binary->debug.elf ? &binary->debug : &binary->code;
	struct contents *contents = &binary->contents;

	contents->machine = symbols->machine;

	return read_layout(binary, symbols, object->anchor) &&
	       elf_symbols_read(symbols, contents) && contents_sort(contents) &&
	       !contents->arena.failed;
}

bool binary_find(struct binary *binary, const struct pebt_object *object,
		 const struct search_path *given, struct witnesses witnesses,
		 const struct notes *notes)
{
	struct search search = { binary, object, witnesses, given->sysroot ? given->sysroot : "",
				 NULL,   { 0 } };
	bool ok;

	*binary = (struct binary){ 0 };
	look_everywhere(&search, given);
	if (!binary->code.elf && search.objection)
		note(notes, "%s", search.objection);
	else if (binary->code.elf && !object->build_id.size)
		note(notes, "%s is used unverified: the recording has no build-id for it",
		     binary->path);
	ok = !search.arena.failed &&
	     (!(binary->code.elf || binary->debug.elf) || read_contents(binary, object));
	arena_free(&search.arena);
	return ok;
}

void binary_close(struct binary *binary)
{
	contents_free(&binary->contents);
	elf_file_close(&binary->code);
	elf_file_close(&binary->debug);
}
