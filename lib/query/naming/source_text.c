/* SPDX-License-Identifier: MIT */
/* The text of source lines, which no trace carries, from the files on this machine. */
#include <stdio.h>
#include <sys/stat.h>

#include "base/input.h"
#include "model/mappings.h"
#include "query/naming/source_frames.h"

enum {
	MAX_FILE_SIZE = 64 << 20,
	MOST_OF_LINE = 160
};

struct source_file {
	ARRAY(const char *) lines;
};

static void read_lines(struct source_texts *texts, struct source_file *file, const char *path)
{
	struct arena *arena = &texts->paths.arena;
	struct input input;
	struct line_reader reader = { .input = &input };
	struct word line;
	int ret = input_open(&input, path, NULL);

	arena->failed |= ret == -PEBT_ENOMEM;
	if (ret < 0)
		return;
	while (!arena->failed && (ret = line_reader_next(&reader, &line, NULL)) > 0) {
		struct word kept = texts->keeps_indentation ? line : word_trim(line);
		char *copy = arena_copy(arena, kept.text, min_u64(kept.size, MOST_OF_LINE));
		char *tab = texts->keeps_indentation ? NULL : copy;

		while (tab && (tab = strchr(tab, '\t')))
			*tab = ' ';
		arena->failed |= !array_append(&file->lines, copy);
	}
	arena->failed |= ret == -PEBT_ENOMEM;
	input_close(&input);
}

/* A trace may name any file, and what is quoted from it may be sent back to the trace's maker. */
static bool is_source_file(const char *path)
{
	static const char endings[] =
		" c h cc cpp cxx c++ hh hpp hxx h++ inc inl ipp tcc def i ii s asm cu cuh m mm rs "
		"go zig d "
		"swift nim f f77 f90 f95 f03 f08 for ada adb ads pas hs ml jl odin pyx y yy l ll ";
	const char *ending = strrchr(path_file_name(path), '.');
	char word[16];

	if (!ending)
		return strstr(path, "/include/c++/") &&
		       !strstr(strstr(path, "/include/c++/"), "..");
	return (size_t)snprintf(word, sizeof(word), " %s ", ending + 1) < sizeof(word) &&
	       strcasestr(endings, word);
}

/* With --sysroot, the user vouches for the files. */
static void read_file(struct source_texts *texts, struct source_file *file, const char *recorded)
{
	const struct symbolizer *symbolizer = texts->symbolizer;
	struct provenance provenance = catalog_provenance(symbolizer->catalog);
	const char *root = symbolizer->search->sysroot;
	const char *refusal = root ? NULL : local_file_refusal(provenance, WARRANT_PATH);
	const char *path = arena_printf(&texts->paths.arena, "%s%s%s", root ? root : "",
					*recorded == '/' ? ""
					: root           ? "/"
							 : "./",
					recorded);
	struct stat status;

	if (refusal && texts->files.count == 1)
		note(symbolizer->notes, "no source is shown: %s (--sysroot / takes this machine's)",
		     refusal);
	if (refusal || !path || !is_source_file(path) ||
	    (root && !local_file_is_under(path, root)) || stat(path, &status) < 0 ||
	    !S_ISREG(status.st_mode) || !status.st_size || status.st_size > MAX_FILE_SIZE)
		return;
	if (!root && ns_of(status.st_mtim) > provenance.built_by)
		note(symbolizer->notes,
		     "%s is not shown: it is newer than the recording (--sysroot / takes it)",
		     path);
	else
		read_lines(texts, file, path);
}

const char *source_text(struct source_texts *texts, struct source_line line)
{
	uint32_t number = string_table_add(&texts->paths, line.file);
	bool is_new = number >= texts->files.count;
	struct source_file *file;

	texts->paths.arena.failed |= number == KEY_NONE || !array_extend(&texts->files, number + 1);
	if (texts->paths.arena.failed)
		return NULL;
	file = &texts->files.items[number];
	if (is_new)
		read_file(texts, file, line.file);
	return line.line - 1 < file->lines.count ? file->lines.items[line.line - 1] : NULL;
}

void source_texts_free(struct source_texts *texts)
{
	array_each (file, &texts->files)
		array_free(&file->lines);
	array_free(&texts->files);
	string_table_free(&texts->paths);
}
