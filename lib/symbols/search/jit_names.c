/* SPDX-License-Identifier: MIT */
#include "symbols/search/jit_names.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "symbols/jit/jit_formats.h"

/* A file's timestamp is that of the kernel's last tick, so it may be this much too early. */
#define TICK_NS (10 * NS_PER_MS)

/* A link in a container would be followed outside it. */
static FILE *open_dated(struct binary *binary, const struct jit_search *search, const char *path)
{
	int flags = path == search->files.contained_map ? AT_SYMLINK_NOFOLLOW : 0;
	struct stat status;
	uint64_t time;

	if (!path || fstatat(AT_FDCWD, path, &status, flags) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	time = ns_of(status.st_mtim);
	if (time + TICK_NS < search->lifetime.began || time > search->lifetime.ended) {
		binary->remark = arena_printf(
			&binary->contents.arena,
			"%s is not used: it was written %s process %s ran, so it may be another's "
			"(--sysroot / takes it)",
			path, time > search->lifetime.ended ? "after" : "before", search->pid);
		return NULL;
	}
	binary->is_private |= !(status.st_mode & S_IROTH);
	return fopen(path, "re");
}

static void read_dump(struct binary *binary, const struct jit_search *search)
{
	struct arena *arena = &binary->contents.arena;
	const char *path = search->files.dump
				   ? arena_printf(arena, "%s%s", search->root, search->files.dump)
				   : NULL;
	FILE *file = open_dated(binary, search, path);

	if (!file)
		return;
	if (!jitdump_read(file, &binary->jit))
		binary->remark =
			arena_printf(arena, "%s is not used: it is not a jitdump file", path);
	else if (binary->jit.is_cut)
		binary->remark = arena_printf(
			arena,
			"the jitdump of process %s ends within a record, as Node's does until it "
			"exits; so the newest code has no name, or that of older code in its place",
			search->pid);
	fclose(file);
}

static void read_map(struct binary *binary, const struct jit_search *search)
{
	struct arena *arena = &binary->contents.arena;
	const char *path = search->files.contained_map ? search->files.contained_map
						       : arena_printf(arena, "%s/tmp/perf-%s.map",
								      search->root, search->pid);
	FILE *file = open_dated(binary, search, path);
	size_t skipped;

	if (!file)
		return;
	skipped = perf_map_read(file, &binary->jit);
	if (skipped)
		binary->remark = arena_printf(
			arena,
			"%s: line %zu is skipped: it is not ADDRESS SIZE NAME, in hex and UTF-8",
			path, skipped);
	fclose(file);
}

bool jit_names_read(struct binary *binary, const struct jit_search *search)
{
	/* The pid comes from a trace, so it must be digits only, or it could name another file. */
	if (search->pid[strspn(search->pid, "0123456789")])
		return true;
	read_dump(binary, search);
	read_map(binary, search);
	return !binary->contents.arena.failed && jit_code_describe(&binary->jit, &binary->contents);
}
