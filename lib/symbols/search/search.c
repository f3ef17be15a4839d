/* SPDX-License-Identifier: MIT */
#include "symbols/search/search.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "model/mappings.h"
#include "model/object_list.h"
#include "symbols/isa/isa.h"

#define SYSTEM_STORE "/usr/lib/debug/.build-id"

/* Fewer branches could fit an unrelated file by chance. */
enum {
	MIN_KNOWN_BRANCHES = 4
};

struct search {
	struct binary *binary;
	const struct pebt_object *object;
	struct evidence evidence;
	const struct search_path *given;
	const char *sysroot;
	bool is_vouched_for;   /* the user has named one of its files, and so the others too */
	const char *objection; /* why the first likely file was rejected */
	struct arena arena;
};

int search_path_check(const struct search_path *search, struct pebt_error *err)
{
	for (size_t i = 0; i < search->binary_count; i++) {
		const char *path = search->binaries[i];
		struct elf_file file = { 0 };
		int ret = !path_is_folder(path)    ? elf_file_open(&file, path, err)
			  : access(path, X_OK) < 0 ? error_errno(err, "%s: cannot open", path)
						   : 0;

		if (ret < 0)
			return ret;
		elf_file_close(&file);
	}
	if (search->sysroot && !path_is_folder(search->sysroot))
		return error_set(err, PEBT_EIO, "%s: not a directory", search->sysroot);
	return 0;
}

static bool have_one_name(const char *path, const struct pebt_object *object)
{
	return strcmp(path_file_name(path), path_file_name(object->path)) == 0;
}

static bool may_be_file_of(const char *path, const struct pebt_object *object, uint64_t file_hash)
{
	struct elf_file file;
	bool may_be;

	if (!object->build_id.size && !file_hash)
		return have_one_name(path, object);
	if (elf_file_open(&file, path, NULL) < 0)
		return false;
	may_be = object->build_id.size ? build_ids_match(object->build_id, file.build_id)
				       : elf_file_hash(&file) == file_hash;
	elf_file_close(&file);
	return may_be;
}

static bool has_file_of(const struct candidates *candidates, const struct pebt_object *object,
			uint64_t file_hash)
{
	array_each (path, &candidates->paths)
		if (may_be_file_of(*path, object, file_hash))
			return true;
	return false;
}

static bool may_hold_file_of(const struct search_path *search, const char *folder,
			     const struct pebt_object *object, uint64_t file_hash)
{
	const struct wanted_file wanted = { .build_id = object->build_id,
					    .file_hash = file_hash,
					    .name = path_file_name(object->path) };
	struct candidates candidates = { 0 };
	bool may_hold;

	candidates_add_from_top(&candidates, folder, object->build_id);
	if (!has_file_of(&candidates, object, file_hash))
		candidates_add_from_folder(&candidates, search->folders, folder, wanted);
	may_hold = candidates.arena.failed || has_file_of(&candidates, object, file_hash);
	candidates_free(&candidates);
	return may_hold;
}

void search_path_match(const struct search_path *search, const struct pebt_object *object,
		       uint64_t file_hash)
{
	struct binary_matches *matches = search->matches;

	if (!matches)
		return;
	matches->has_met_objects = true;
	for (size_t i = 0; i < search->binary_count; i++)
		if (!matches->is_matched[i] &&
		    (path_is_folder(search->binaries[i])
			     ? may_hold_file_of(search, search->binaries[i], object, file_hash)
			     : may_be_file_of(search->binaries[i], object, file_hash)))
			matches->is_matched[i] = true;
}

/* The reason to believe that a file is the object, other than its build-id or its code. */
enum claim {
	CLAIM_NONE,
	CLAIM_PATH, /* it lies at the recorded path */
	CLAIM_USER, /* the user pointed to it, and it has the recorded name */
};

static bool is_checkable(const struct search *search, const struct elf_file *file)
{
	return isa_decodes(file->machine) && !search->object->anchor;
}

/* Whether find_objection() has more to go by than a path and a date. */
static bool has_proof(const struct search *search, const struct elf_file *file)
{
	return search->object->build_id.size || search->binary->code.elf ||
	       search->evidence.file_hash ||
	       (is_checkable(search, file) &&
		search->evidence.known_branches->count >= MIN_KNOWN_BRANCHES);
}

/* Gives why the file is not the object, or NULL if it is. */
static const char *find_objection(struct search *search, const struct elf_file *file,
				  enum claim claim)
{
	const struct pebt_object *object = search->object;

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
	if (search->evidence.file_hash)
		return elf_file_hash(file) == search->evidence.file_hash
			       ? NULL
			       : "it is not the file that the trace was made with";
	if (claim != CLAIM_USER && !has_proof(search, file)) {
		if (!claim)
			return "the recording has no build-id or branches to check it by";
		if (file->time > search->evidence.provenance.ended)
			return "it is newer than the recording, which has no build-id or branches "
			       "to check it by";
	}
	return !is_checkable(search, file) ||
			       known_branches_fit(search->evidence.known_branches, file)
		       ? NULL
		       : "the recorded branches do not fit its code";
}

static bool is_complete(const struct binary *binary)
{
	return binary->code.elf &&
	       (elf_file_has_lines(&binary->debug) ||
		(elf_file_has_lines(&binary->code) && elf_file_has_full_symbols(&binary->code)));
}

static int debug_rank(const struct elf_file *file)
{
	return elf_file_has_full_symbols(file) ? 1 + elf_file_has_lines(file) : 0;
}

static bool is_named_by_user(const struct search_path *given, const char *path)
{
	for (size_t i = 0; i < given->binary_count; i++)
		if (path == given->binaries[i] || (path_is_folder(given->binaries[i]) &&
						   local_file_is_under(path, given->binaries[i])))
			return true;
	return given->sysroot && local_file_is_under(path, given->sysroot);
}

/* Gives why the trace may not have the object's true file, or NULL if it may. */
static const char *find_refusal(const struct search *search, enum warrant warrant)
{
	return search->is_vouched_for ? NULL
				      : local_file_refusal(search->evidence.provenance, warrant);
}

/* Keeps the file if it has something that the binary lacks, and else closes it. */
static void take(struct binary *binary, const char *path, struct elf_file *file)
{
	if (!binary->code.elf && elf_file_has_code(file)) {
		binary->code = *file;
		binary->path = arena_string(&binary->contents.arena, path);
	} else if (debug_rank(file) > debug_rank(&binary->debug) &&
		   debug_rank(file) > debug_rank(&binary->code)) {
		elf_file_close(&binary->debug);
		binary->debug = *file;
	} else {
		elf_file_close(file);
	}
}

/* Gives whether the file is the object's, and may be used. */
static bool consider(struct search *search, const char *path, enum claim claim)
{
	const char *objection, *refusal = NULL;
	struct elf_file file;

	if (!path || is_complete(search->binary) || elf_file_open(&file, path, NULL) < 0)
		return false;
	objection = find_objection(search, &file, claim);
	if (!objection) {
		search->is_vouched_for |= is_named_by_user(search->given, path);
		refusal = find_refusal(search,
				       has_proof(search, &file) ? WARRANT_PROOF : WARRANT_PATH);
	}
	if (!objection && !refusal) {
		take(search->binary, path, &file);
		return true;
	}
	/* That a redacted trace goes without is what its user expects. */
	if (refusal && !search->objection && search->evidence.provenance.origin != ORIGIN_REDACTED)
		search->objection =
			arena_printf(&search->arena,
				     "this machine's copies of the recorded files are not used: %s "
				     "(--binary FILE takes one, and --sysroot / all)",
				     refusal);
	else if (objection && claim && !search->objection)
		search->objection =
			arena_printf(&search->arena, "%s is not used: %s", path, objection);
	elf_file_close(&file);
	return false;
}

/* Gives whether any is the object's, and frees them. */
static bool consider_all(struct search *search, struct candidates *candidates, enum claim claim)
{
	bool has_found = false;

	array_each (path, &candidates->paths)
		has_found |= consider(search, *path, claim);
	search->arena.failed |= candidates->arena.failed;
	candidates_free(candidates);
	return has_found;
}

static void consider_stores(struct search *search, struct pebt_bytes build_id)
{
	const char *perf_cache = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
	struct candidates candidates = { 0 };
	struct arena *arena = &candidates.arena;

	if (*search->sysroot)
		candidates_add_from_store(&candidates,
					  arena_printf(arena, "%s" SYSTEM_STORE, search->sysroot),
					  build_id);
	candidates_add_from_store(&candidates, SYSTEM_STORE, build_id);
	if (perf_cache || home)
		candidates_add_from_store(&candidates,
					  arena_printf(arena, "%s%s/.build-id",
						       perf_cache ? perf_cache : home,
						       perf_cache ? "" : "/.debug"),
					  build_id);
	consider_all(search, &candidates, CLAIM_NONE);
}

/* A kernel's files are too large to fetch unasked. */
static void consider_servers(struct search *search, struct pebt_bytes build_id)
{
	const struct binary *binary = search->binary;

	if (is_complete(binary) || *search->object->path != '/' ||
	    strstr(path_file_name(search->object->path), ".ko") ||
	    find_refusal(search, WARRANT_SERVER))
		return;
	search->is_vouched_for = true;
	if (!binary->code.elf)
		consider(search, debuginfod_fetch(build_id, DEBUGINFOD_CODE, &search->arena),
			 CLAIM_NONE);
	if (!is_complete(binary) && !elf_file_has_lines(&binary->debug))
		consider(search, debuginfod_fetch(build_id, DEBUGINFOD_DEBUG, &search->arena),
			 CLAIM_NONE);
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
		 CLAIM_NONE);
	consider(search,
		 arena_printf(arena, "%.*s.debug/%s", (int)(path_file_name(found) - found), found,
			      link),
		 CLAIM_NONE);
	consider(search,
		 arena_printf(arena, "%s/usr/lib/debug%.*s%s", search->sysroot,
			      (int)(path_file_name(recorded) - recorded), recorded, link),
		 CLAIM_NONE);
}

/* The recorded one, or else that of the code that has been found. */
static struct pebt_bytes known_build_id(const struct search *search)
{
	return search->object->build_id.size ? search->object->build_id
					     : search->binary->code.build_id;
}

static bool consider_folder(struct search *search, const char *folder)
{
	const struct wanted_file wanted = { .build_id = known_build_id(search),
					    .file_hash = search->evidence.file_hash,
					    .name = path_file_name(search->object->path) };
	struct candidates at_top = { 0 }, deeper = { 0 };
	bool has_found;

	candidates_add_from_top(&at_top, folder, wanted.build_id);
	has_found = consider_all(search, &at_top, CLAIM_NONE);
	if (is_complete(search->binary))
		return has_found;
	candidates_add_from_folder(&deeper, search->given->folders, folder, wanted);
	/* A name that several files have does not say which the user means. */
	return consider_all(search, &deeper,
			    !wanted.build_id.size && deeper.paths.count == 1 ? CLAIM_USER
									     : CLAIM_NONE) ||
	       has_found;
}

static void consider_given(struct search *search)
{
	const struct search_path *given = search->given;

	for (size_t i = 0; i < given->binary_count; i++) {
		const char *path = given->binaries[i];
		bool has_found = path_is_folder(path) ? consider_folder(search, path)
						      : consider(search, path,
								 have_one_name(path, search->object)
									 ? CLAIM_USER
									 : CLAIM_NONE);

		if (has_found && given->matches)
			given->matches->is_matched[i] = true;
	}
}

static void look_everywhere(struct search *search)
{
	const struct search_path *given = search->given;
	const struct pebt_object *object = search->object;
	const struct binary *binary = search->binary;
	struct pebt_bytes build_id;

	consider_given(search);
	if (*object->path == '/' && given->sysroot)
		consider(search,
			 arena_printf(&search->arena, "%s%s", search->sysroot, object->path),
			 CLAIM_USER);
	/*
	 * A relative path was relative to some other directory, so only a build-id can vouch for
	 * it.
	 */
	if (*object->path == '/' || (*object->path != '[' && object->build_id.size))
		consider(search, object->path, CLAIM_PATH);
	if (!object->build_id.size && binary->code.elf)
		consider_given(search);
	consider_debug_link(search);
	build_id = known_build_id(search);
	consider_stores(search, build_id);
	consider_servers(search, binary->code.build_id.size ? binary->code.build_id : build_id);
}

/* The running kernel is one of this machine's files, and `--sysroot /` names them all. */
static bool may_ask_system(const struct search *search)
{
	return search->given->ask_system &&
	       (!find_refusal(search, WARRANT_PROOF) ||
		(search->given->sysroot && local_file_is_under("/proc/", search->given->sysroot)));
}

static const char *remark_on(const struct search *search, bool was_held)
{
	struct binary *binary = search->binary;

	if (!binary->code.elf)
		return arena_string(&binary->contents.arena, search->objection);
	if (was_held || search->object->build_id.size || search->evidence.file_hash)
		return NULL;
	return arena_printf(&binary->contents.arena,
			    "%s is used unverified: the recording has no build-id for it",
			    binary->path);
}

/* Pids are reused and maps are never removed, so a map must date from its process's lifetime. */
static bool find_jit_names(const struct search *search)
{
	const struct search_path *given = search->given;
	struct jit_search jit = { .root = search->sysroot,
				  .pid = search->object->anchor,
				  .files = search->evidence.jit,
				  .lifetime = search->evidence.provenance };
	uint64_t start = given->start_of_process
				 ? given->start_of_process((pid_t)strtol(jit.pid, NULL, 10))
				 : 0;

	if (given->sysroot && jit.files.dump && strstr(jit.files.dump, "/../"))
		jit.files.dump = NULL;
	if (given->sysroot)
		jit.lifetime = (struct provenance){ .ended = UINT64_MAX };
	else if (local_file_refusal(jit.lifetime, WARRANT_PATH))
		return true;
	else if (start && start <= jit.lifetime.ended)
		jit.lifetime = (struct provenance){ .began = start, .ended = UINT64_MAX };
	return jit_names_read(search->binary, &jit);
}

bool binary_find(struct binary *binary, const struct pebt_object *object,
		 const struct search_path *given, struct evidence evidence)
{
	struct search search = { .binary = binary,
				 .object = object,
				 .evidence = evidence,
				 .given = given,
				 .sysroot = given->sysroot && strcmp(given->sysroot, "/") != 0
						    ? given->sysroot
						    : "" };
	bool ok = true, was_held = binary->code.elf;

	if (object_is_anonymous(object))
		return !object->anchor || find_jit_names(&search);
	search_path_match(given, object, evidence.file_hash);
	look_everywhere(&search);
	if (!binary->code.elf && may_ask_system(&search))
		ok = given->ask_system(object, binary);
	binary->remark = remark_on(&search, was_held);
	ok = ok && !search.arena.failed;
	arena_free(&search.arena);
	return ok;
}
