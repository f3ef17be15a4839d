/* SPDX-License-Identifier: MIT */
#include "capture/request/benchmarking.h"

#include <stdlib.h>

#include "base/error.h"
#include "capture/system/command_output.h"
#include "model/mappings.h"

enum {
	MOST_LISTED_BYTES = 1 << 26
};

struct variable {
	const char *name, *value;
	bool is_list; /* so the user's own items are added, and come last */
};

static const struct variable variables[] = {
	/* Go still collects its garbage, but all at once, where no race decides who does the work.
	 */
	{ .name = "GOMAXPROCS", .value = "1" },
	{ .name = "GODEBUG", .value = "asyncpreemptoff=1,gcstoptheworld=1", .is_list = true },
	{ .name = "PYTHONHASHSEED", .value = "0" },
	/* Otherwise the first run would compile what the second only reads. */
	{ .name = "PYTHONDONTWRITEBYTECODE", .value = "1" },
	{ .name = "PERL_HASH_SEED", .value = "0" },
	/* Google Benchmark runs one iteration to warm up, and then one more. */
	{ .name = "BENCHMARK_MIN_WARMUP_TIME", .value = "1e-12" },
	{ .name = "BENCHMARK_MIN_TIME", .value = GOOGLE_MIN_TIME },
	{ .name = "CODSPEED_ENV", .value = "runner" },
	{ .name = "CODSPEED_RUNNER_MODE", .value = "instrumentation" },
};

static bool add_setting(struct benchmarking *benchmarking, const char *key, const char *value)
{
	const char *setting = arena_printf(&benchmarking->arena, "%s=%s", key, value);

	return setting && array_append(&benchmarking->settings, setting);
}

static bool set_variable(struct benchmarking *benchmarking, const struct variable *variable)
{
	const char *own = getenv(variable->name), *value = variable->value;

	if (own && *own && !variable->is_list)
		return strcmp(own, value) != 0 || add_setting(benchmarking, variable->name, value);
	if (own && *own)
		value = arena_printf(&benchmarking->arena, "%s,%s", value, own);
	return value && setenv(variable->name, value, true) == 0 &&
	       add_setting(benchmarking, variable->name, variable->value);
}

static const char *keep(struct benchmarking *benchmarking, struct word word)
{
	return arena_printf(&benchmarking->arena, "%.*s", WORD(word));
}

/* The program has a backslash before each of its spaces. */
static const char *keep_command(struct benchmarking *benchmarking, struct word word)
{
	char *command = arena_printf(&benchmarking->arena, "%.*s", WORD(word));

	for (char *at = command; at && *at && *at != ' '; at++)
		if (at[0] == '\\' && at[1] == ' ')
			memmove(at, at + 1, strlen(at));
	return command;
}

/* A test has lines that begin "7: ", and ends with "Test #7: NAME". */
static bool read_test_line(struct benchmarking *benchmarking, struct listed_test *test,
			   struct word line)
{
	struct word head = word_trim(word_split(&line, ':'));
	bool is_numbered = word_span(head, "0123456789") == head.size;

	if (word_take_prefix(&head, "Test ") && word_take_prefix(&line, " ") && test->command) {
		test->name = keep(benchmarking, line);
		if (!array_append(&benchmarking->tests, *test))
			return false;
		*test = (struct listed_test){ 0 };
	} else if (is_numbered && word_take_prefix(&line, " Test command: ")) {
		test->command = keep_command(benchmarking, line);
	} else if (is_numbered && word_take_prefix(&line, " Working Directory: ")) {
		test->directory = keep(benchmarking, line);
	} else if (is_numbered && word_take_prefix(&line, "  ") && test->command) {
		return array_append(&test->environment, keep(benchmarking, line));
	}
	return true;
}

/* With these, ctest builds or runs a script even if it is only to list. */
static bool does_more_than_test(const char *option)
{
	static const char *const prefixes[] = { "-S",           "-D",          "-T",
						"--script",     "--dashboard", "--build-and-test",
						"--test-action" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (strncmp(option, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return false;
}

static int list_tests(struct benchmarking *benchmarking, char *const *argv, struct pebt_error *err)
{
	ARRAY(const char *) words = { 0 };
	struct buffer storage = { 0 };
	struct listed_test test = { 0 };
	struct word listing = { 0 };
	bool ok = array_append(&words, *argv) && array_append(&words, "-N") &&
		  array_append(&words, "-V");

	while (*++argv)
		if (strcmp(*argv, "-Q") != 0 && strcmp(*argv, "--quiet") != 0)
			ok = ok && array_append(&words, *argv);
	ok = ok && array_append(&words, NULL);
	if (ok)
		listing = command_output(words.items, MOST_LISTED_BYTES, &storage);
	while (ok && listing.size)
		ok = read_test_line(benchmarking, &test, word_split(&listing, '\n'));
	ok = ok && !storage.failed && !benchmarking->arena.failed;
	array_free(&test.environment);
	buffer_free(&storage);
	array_free(&words);
	return ok ? 0 : error_no_memory(err);
}

int benchmarking_prepare(struct benchmarking *benchmarking, char *const *argv,
			 struct pebt_error *err)
{
	bool ok = add_setting(benchmarking, "random-bytes", "fixed");

	for (size_t i = 0; ok && i < COUNT_OF(variables); i++)
		ok = set_variable(benchmarking, &variables[i]);
	if (!ok || !add_setting(benchmarking, "node", OPTIONS_FOR_NODE) ||
	    !add_setting(benchmarking, "go-test", OPTIONS_FOR_GO_TEST))
		return error_no_memory(err);
	benchmarking->runs_ctest = strcmp(path_file_name(*argv), "ctest") == 0;
	if (!benchmarking->runs_ctest)
		return 0;
	for (char *const *option = argv + 1; *option; option++)
		if (does_more_than_test(*option))
			return error_set(
				err, PEBT_EINVAL,
				"with %s, ctest does more than run tests; build first, and "
				"leave that out",
				*option);
	return list_tests(benchmarking, argv, err);
}

void benchmarking_free(struct benchmarking *benchmarking)
{
	array_each (test, &benchmarking->tests)
		array_free(&test->environment);
	array_free(&benchmarking->tests);
	array_free(&benchmarking->settings);
	arena_free(&benchmarking->arena);
}
