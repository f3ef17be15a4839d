/* SPDX-License-Identifier: MIT */
#include "symbols/search/jit_names.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "symbols/jit/jit_formats.h"

/* A file's timestamp is that of the kernel's last tick, so it may be this much too early. */
#define TICK_NS (10 * NS_PER_MS)

/*
 * A JIT compiler reuses memory for new code. Names have no times, so the last one for an
 * address wins.
 */
static bool drop_overwritten(struct contents *contents)
{
	struct contents kept = { 0 };
	sort_list order = { 0 };
	bool ok = array_reset(&order, contents->symbols.count);
	uint64_t newest = 0;

	for (size_t i = 0; ok && i < order.count; i++)
		order.items[i] = (struct sort_item){ .key = contents->symbols.items[i].span.address,
						     .value = i };
	ok = ok && sort_items(order.items, order.count);
	for (size_t i = 0; ok && i < order.count; i++) {
		const struct symbol *symbol = &contents->symbols.items[order.items[i].value];
		bool overlaps = kept.symbols.count &&
				span_holds(kept.symbols.items[kept.symbols.count - 1].span,
					   symbol->span.address);

		if (!symbol->span.size || (overlaps && order.items[i].value < newest))
			continue;
		kept.symbols.count -= overlaps;
		newest = order.items[i].value;
		ok = array_append(&kept.symbols, *symbol);
	}
	contents->symbols.count = 0;
	array_free(&order);
	return contents_absorb(contents, &kept) && ok;
}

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
	if (!jitdump_read(file, &binary->contents))
		binary->remark =
			arena_printf(arena, "%s is not used: it is not a jitdump file", path);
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
	skipped = perf_map_read(file, &binary->contents);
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
	return !binary->contents.arena.failed && drop_overwritten(&binary->contents);
}
