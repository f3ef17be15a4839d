/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/test_names.h"

#include <limits.h>

#include "base/words.h"
#include "capture/system/running.h"
#include "capture/system/system_files.h"
#include "model/mappings.h"

/* The first two are lists of texts, each of which ends with a NUL. */
struct started_program {
	struct word arguments, environment;
	char directory[PATH_MAX];
};

static struct word read_list(struct buffer *storage, pid_t pid, const char *name)
{
	const char *text = read_system_file(storage, "/proc/%d/%s", pid, name);

	return (struct word){ .text = text, .size = text ? storage->size : 0 };
}

static bool is_command(struct word arguments, const char *command)
{
	struct word rest = word_of(command);
	bool is = word_take_prefix(&rest, word_split(&arguments, '\0').text);

	while (is && arguments.size)
		is = word_take_prefix(&rest, " \"") &&
		     word_take_prefix(&rest, word_split(&arguments, '\0').text) &&
		     word_take_prefix(&rest, "\"");
	return is && !rest.size;
}

static bool has_variable(struct word environment, const char *variable)
{
	while (environment.size)
		if (word_is(word_split(&environment, '\0'), variable))
			return true;
	return false;
}

static bool fits(const struct listed_test *test, const struct started_program *program)
{
	struct word arguments = program->arguments;
	char directory[PATH_MAX];

	/* The kernel puts a script's interpreter before the command. */
	while (arguments.size && !is_command(arguments, test->command))
		word_split(&arguments, '\0');
	if (!arguments.size || (test->directory && realpath(test->directory, directory) &&
				strcmp(directory, program->directory) != 0))
		return false;
	array_each (variable, &test->environment)
		if (!has_variable(program->environment, *variable))
			return false;
	return true;
}

/* Tests that are alike in all that can be seen take turns. */
static bool is_better(const struct listed_test *test, const struct listed_test *other)
{
	if (test->environment.count != other->environment.count)
		return test->environment.count > other->environment.count;
	return atomic_load(&test->starts) < atomic_load(&other->starts);
}

static const char *name_of(const struct benchmarking *benchmarking,
			   const struct started_program *program)
{
	struct listed_test *best = NULL;

	array_each (test, &benchmarking->tests)
		if (fits(test, program) && (!best || is_better(test, best)))
			best = test;
	if (!best)
		return program->arguments.size ? path_file_name(program->arguments.text) : "?";
	atomic_fetch_add(&best->starts, 1);
	return best->name;
}

void test_names_find(struct family *family, const struct member *member)
{
	const struct orders *orders = family->orders;
	struct buffer arguments = { 0 }, environment = { 0 };
	struct started_program program = { 0 };
	pid_t pid = member->leader.pid;

	if (!orders->benchmarking || !orders->benchmarking->runs_ctest || pid == orders->pid ||
	    family->inheritance.test)
		return;
	program.arguments = read_list(&arguments, pid, "cmdline");
	program.environment = read_list(&environment, pid, "environ");
	process_link(pid, "cwd", program.directory);
	family->inheritance.test =
		regions_name(family->following.regions, name_of(orders->benchmarking, &program));
	family->inheritance.begins_test = true;
	buffer_free(&arguments);
	buffer_free(&environment);
}
