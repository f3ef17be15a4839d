/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/program_start.h"

#include <elf.h>
#include <limits.h>
#include <unistd.h>

#include "base/words.h"
#include "capture/request/benchmarking.h"
#include "capture/system/running.h"
#include "model/mappings.h"
#include "symbols/elf/elf_file.h"

enum {
	MOST_START_WORDS = 1 << 15,
	MOST_ADDED_WORDS = 16,
};

/* Argc, argv, the environment and the auxiliary vector. */
struct start {
	uint64_t words[MOST_START_WORDS + MOST_ADDED_WORDS];
	size_t count, auxiliary;
	uint64_t floor; /* nothing below this address is in use */
};

/* False if it is incomplete. */
static bool read_start(struct start *start, const struct member *member, uint64_t rsp)
{
	uint64_t *words = start->words;
	ssize_t got = pread(member->memory, words, MOST_START_WORDS * sizeof(*words), (off_t)rsp);
	size_t count = got > 0 ? (size_t)got / sizeof(*words) : 0, end = count ? words[0] + 2 : 0;

	while (end < count && words[end])
		end++;
	start->floor = rsp;
	start->auxiliary = ++end;
	while (end + 1 < count && words[end] != AT_NULL)
		end += 2;
	start->count = end + 2;
	return start->count <= count;
}

static void fix_random_bytes(const struct start *start, const struct member *member)
{
	static const char bytes[16] =
		"\x3a\x91\x5c\xe7\x08\xb4\x6d\xf2\x27\xc9\x83\x1e\xd5\x4b\xa0\x7f";

	for (size_t i = start->auxiliary; i < start->count; i += 2)
		if (start->words[i] == AT_RANDOM &&
		    pwrite(member->memory, bytes, sizeof(bytes), (off_t)start->words[i + 1]) < 0)
			return;
}

/* The number of the first argument that is this option, or 0. */
static size_t find_option(const struct start *start, const struct member *member,
			  const char *option)
{
	for (size_t i = 1; i < start->words[0]; i++) {
		char text[32] = "";
		struct word rest;

		if (pread(member->memory, text, sizeof(text) - 1, (off_t)start->words[1 + i]) < 0)
			continue;
		rest = word_of(text + (text[0] == '-' && text[1] == '-'));
		if (word_is(word_split(&rest, '='), option))
			return i;
	}
	return 0;
}

/* Puts them before the argument of that number. Those of the user come later, and so hold. */
static void add_options(struct start *start, const struct member *member, size_t number,
			const char *options)
{
	struct word rest = word_of(options);

	for (struct word option; (option = word_next(&rest)).size;) {
		uint64_t *slot = &start->words[1 + number++];
		char text[64];

		word_copy(option, text, sizeof(text));
		start->floor -= sizeof(text);
		if (pwrite(member->memory, text, option.size + 1, (off_t)start->floor) < 0)
			return;
		memmove(slot + 1, slot,
			(size_t)(start->words + start->count++ - slot) * sizeof(*slot));
		*slot = start->floor;
		start->words[0]++;
	}
}

static bool is_of_go(const char *path)
{
	struct elf_file file = { 0 };
	bool is = elf_file_open(&file, path, NULL) == 0 && elf_file_section(&file, ".go.buildinfo");

	elf_file_close(&file);
	return is;
}

/* Neither takes these from the environment. */
static void add_options_of_runtime(struct start *start, struct member *member)
{
	size_t benchmarks = find_option(start, member, "-test.bench");
	char path[PATH_MAX];
	const char *name =
		process_link(member->leader.pid, "exe", path) ? path_file_name(path) : "";

	/* Node takes the room for its title to end with the last argument. */
	if ((strcmp(name, "node") == 0 || strcmp(name, "nodejs") == 0) && start->words[0] > 1)
		add_options(start, member, 1, OPTIONS_FOR_NODE);
	member->harness.chooses_iterations =
		benchmarks && !find_option(start, member, "-test.benchtime") && is_of_go(path);
	if (member->harness.chooses_iterations)
		add_options(start, member, benchmarks, OPTIONS_FOR_GO_TEST);
}

/*
 * The C library's string functions do more work near the end of a page. So the stack is made to
 * start on a page, whatever the size of the environment and of the program's path.
 */
static uint64_t write_start(const struct start *start, const struct member *member, uint64_t rsp)
{
	size_t size = start->count * sizeof(*start->words);
	uint64_t aligned = (start->floor - size) / PAGE_BYTES * PAGE_BYTES;

	return pwrite(member->memory, start->words, size, (off_t)aligned) == (ssize_t)size ? aligned
											   : rsp;
}

uint64_t program_start_steady(const struct orders *orders, struct member *member, uint64_t rsp)
{
	struct start *start = malloc(sizeof(*start));

	if (start && read_start(start, member, rsp)) {
		if (orders->settings.fixes_seeds) {
			fix_random_bytes(start, member);
			add_options_of_runtime(start, member);
		}
		rsp = write_start(start, member, rsp);
	}
	free(start);
	return rsp;
}
