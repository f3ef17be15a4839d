/* SPDX-License-Identifier: MIT */
#include "capture/recorder/checkout.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/system/command_output.h"

enum {
	MOST_OUTPUT = 1 << 16 /* only its first lines are needed */
};

/* Finds the top of the checkout around a path, so that git is not started where there is none. */
static bool find_top(const char *path, char top[PATH_MAX])
{
	char marker[PATH_MAX + sizeof("/.git")];

	if (!realpath(path, top))
		return false;
	for (char *end = top + strlen(top); end && end > top; end = strrchr(top, '/')) {
		*end = '\0';
		snprintf(marker, sizeof(marker), "%s/.git", top);
		if (access(marker, F_OK) == 0)
			return true;
	}
	return false;
}

/* With these, git writes nothing to the repository, and starts no daemon. */
#define GIT(top, ...)                                                                              \
	(const char *const[])                                                                      \
	{                                                                                          \
		"git", "-C", top, "--no-optional-locks", "-c", "core.fsmonitor=false",             \
			__VA_ARGS__, NULL                                                          \
	}

/* The object itself names its parent even in a shallow clone, where `git log` names none. */
static void read_header(struct word text, struct commit *commit)
{
	struct word line;

	while ((line = word_split(&text, '\n')).size) {
		if (!*commit->parent && word_take_prefix(&line, "parent ")) {
			word_copy(line, commit->parent, sizeof(commit->parent));
		} else if (word_take_prefix(&line, "committer ")) {
			word_split_last(&line, ' '); /* the time zone */
			word_to_scaled(word_split_last(&line, ' '), NS_PER_SECOND, &commit->time);
		}
	}
}

static void read_status(struct word text, struct commit *commit)
{
	struct word line;

	while ((line = word_split(&text, '\n')).size) {
		if (*line.text != '#')
			commit->is_modified = true;
		else if (word_take_prefix(&line, "# branch.oid ") &&
			 word_span(line, "0123456789abcdef") == line.size)
			word_copy(line, commit->id, sizeof(commit->id));
	}
}

struct commit checkout_commit(const char *program)
{
	struct buffer storage = { 0 };
	struct commit commit = { 0 };
	char top[PATH_MAX];

	if (!(strchr(program, '/') && find_top(program, top)) && !find_top(".", top))
		return commit;
	read_status(
		command_output(GIT(top, "status", "--porcelain=v2", "--branch", "--no-ahead-behind",
				   "--untracked-files=no", "--ignore-submodules=untracked"),
			       MOST_OUTPUT, &storage),
		&commit);
	if (*commit.id)
		read_header(command_output(GIT(top, "cat-file", "commit", commit.id), MOST_OUTPUT,
					   &storage),
			    &commit);
	buffer_free(&storage);
	return commit;
}

void description_set_commit(struct description *description, const struct commit *commit)
{
	struct pebt_recording *recording = &description->recording;

	if (!*commit->id)
		return;
	recording->commit = arena_string(&description->arena, commit->id);
	if (*commit->parent)
		recording->parent_commit = arena_string(&description->arena, commit->parent);
	recording->commit_time = commit->time;
	recording->is_modified = commit->is_modified;
}
