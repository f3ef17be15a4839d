/* SPDX-License-Identifier: MIT */
#include "query/naming/source_frames.h"

#include <string.h>

#include "model/mappings.h"

static bool starts_with_go_package(const char *path)
{
	static const char folders[] =
		"/archive/bufio/bytes/cmp/compress/container/context/crypto/database/debug/encoding"
		"/errors/flag/fmt/go/hash/html/image/index/internal/io/iter/log/maps/math/mime/net/"
		"os"
		"/path/reflect/regexp/runtime/slices/sort/strconv/strings/sync/syscall/testing/text"
		"/time/unicode/unique/vendor/weak/";
	size_t length = strcspn(path, "/") + 1;

	for (const char *folder = folders + 1; *folder; folder = strchr(folder, '/') + 1)
		if (strncmp(folder, path, length) == 0)
			return true;
	return false;
}

/* Go is installed in any folder with "go" in its path, and -trimpath leaves that out. */
static bool is_in_go_library(const char *file)
{
	const char *suffix = strrchr(file, '.'), *root = strstr(file, "go");

	if (!suffix || (strcmp(suffix, ".go") != 0 && strcmp(suffix, ".s") != 0))
		return false;
	for (; root && (root = strstr(root, "/src/")); root++)
		if (starts_with_go_package(root + strlen("/src/")))
			return true;
	return starts_with_go_package(file);
}

static bool is_own(const struct symbolized *where, struct source_line line)
{
	return line.file && !path_is_system_source(line.file) && !is_in_go_library(line.file) &&
	       where->object && !path_is_system_library(where->object) &&
	       !dso_is_kernel(where->dso);
}

void symbolize_frames(const struct symbolizer *symbolizer, const struct symbolized *where,
		      struct source_frames *frames)
{
	const struct contents *known = where->dso ? dso_scopes(where->dso, where->address) : NULL;
	const struct scope *scopes[MAX_SCOPE_DEPTH + 1] = {
		known ? contents_scope(known, 0, where->address) : NULL
	};
	struct source_line line = symbolized_line(where);
	uint32_t depth = 0;

	while (known && !symbolizer->ignores_inlining && depth < MAX_SCOPE_DEPTH &&
	       (scopes[depth + 1] = contents_scope(known, depth + 1, where->address)))
		depth++;
	for (frames->count = 0; depth; depth--) {
		const struct scope *scope = scopes[depth];

		frames->items[frames->count++] =
			(struct source_frame){ .inlined = *scope->name ? scope->name : "[inlined]",
					       .line = line,
					       .start_line = scope->start_line,
					       .is_own = is_own(where, line) };
		line = (struct source_line){ .file = *scope->call_file ? scope->call_file : NULL,
					     .line = scope->call_line };
	}
	frames->items[frames->count++] =
		(struct source_frame){ .line = line,
				       .start_line = *scopes ? (*scopes)->start_line : 0,
				       .is_own = is_own(where, line) };
}

struct source_origin symbolize_origin(const struct symbolizer *symbolizer,
				      const struct symbolized *where)
{
	struct source_frames frames;
	struct source_origin origin;

	symbolize_frames(symbolizer, where, &frames);
	origin = (struct source_origin){ .line = frames.items->line,
					 .inlined = frames.items->inlined };
	for (size_t i = 0; i < frames.count && !origin.own_line.file; i++)
		if (frames.items[i].is_own)
			origin.own_line = frames.items[i].line;
	return origin;
}

bool source_lines_match(struct source_line a, struct source_line b)
{
	return a.file && b.file ? a.line == b.line && strcmp(a.file, b.file) == 0
				: a.file == b.file;
}
