/* SPDX-License-Identifier: MIT */
#include "symbols/elf/jit_map.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/numbers.h"
#include "base/sort.h"
#include "base/words.h"

#define BLANKS " \t"
/* A file's timestamp is that of the kernel's last tick, so it may be this much too early. */
#define TICK_NS (10 * NS_PER_MS)

static bool take_hex(char **text, uint64_t *value)
{
	const char *start = *text;

	*value = strtoull(start, text, 16);
	if (!isxdigit((unsigned char)*start) || !strspn(*text, BLANKS))
		return false;
	*text += strspn(*text, BLANKS);
	return true;
}

static char *trim(char *line)
{
	size_t length = strlen(line);

	while (length && isspace((unsigned char)line[length - 1]))
		line[--length] = '\0';
	if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		line += strlen(BYTE_ORDER_MARK);
	return line + strspn(line, BLANKS);
}

static void read_line(struct binary *binary, char *line, size_t number)
{
	struct arena *arena = &binary->contents.arena;
	struct symbol symbol;

	if (take_hex(&line, &symbol.span.address) && take_hex(&line, &symbol.span.size)) {
		symbol.name = arena_string(arena, line);
		arena->failed |= !symbol.name || !array_append(&binary->contents.symbols, symbol);
	} else if (!binary->remark) {
		binary->remark = arena_printf(
			arena,
			"%s: line %zu is skipped: it is not ADDRESS SIZE NAME, in hex and UTF-8",
			binary->path, number);
	}
}

static void read_lines(struct binary *binary, FILE *file)
{
	size_t capacity = 0;
	char *storage = NULL;

	for (size_t number = 1; getline(&storage, &capacity, file) > 0; number++) {
		for (char *rest = storage; rest;) {
			char *line = trim(strsep(&rest, "\r"));

			if (*line)
				read_line(binary, line, number);
		}
	}
	free(storage);
}

/*
 * A JIT compiler reuses memory for new code. A map has no times, so the last name for an address
 * wins.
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

bool jit_map_read(struct binary *binary, const char *root, const char *pid, uint64_t earliest,
		  uint64_t latest)
{
	struct stat status;
	FILE *file;

	/* The pid comes from a trace, so it must be digits only, or it could name another file. */
	if (pid[strspn(pid, "0123456789")])
		return true;
	binary->path = arena_printf(&binary->contents.arena, "%s/tmp/perf-%s.map", root, pid);
	if (!binary->path || stat(binary->path, &status) < 0 || !S_ISREG(status.st_mode))
		return binary->path;
	if (ns_of(status.st_mtim) + TICK_NS < earliest || ns_of(status.st_mtim) > latest) {
		binary->remark = arena_printf(
			&binary->contents.arena,
			"%s is not used: it was written %s process %s ran, so it may be another's "
			"(--sysroot / takes it)",
			binary->path, ns_of(status.st_mtim) > latest ? "after" : "before", pid);
		return binary->remark;
	}
	binary->is_private = !(status.st_mode & S_IROTH);
	file = fopen(binary->path, "re");
	if (!file)
		return true;
	read_lines(binary, file);
	fclose(file);
	return !binary->contents.arena.failed && drop_overwritten(&binary->contents);
}
