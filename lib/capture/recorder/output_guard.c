/* SPDX-License-Identifier: MIT */
#include "capture/recorder/output_guard.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/input.h"
#include "base/output.h"
#include "format/container/framing.h"

static bool is_same_file(const struct stat *file, const char *path)
{
	struct stat other;

	return stat(path, &other) == 0 && other.st_dev == file->st_dev &&
	       other.st_ino == file->st_ino;
}

static bool is_trace(const char *path)
{
	struct cursor start;
	struct input input;
	bool is;

	if (input_open(&input, path, NULL) < 0)
		return false;
	is = input_peek(&input, FILE_HEADER_SIZE, &start, NULL) == 0 && looks_like_trace(start);
	input_close(&input);
	return is;
}

static int check_file(const char *path, const char *program, char *const *argv,
		      struct pebt_error *err)
{
	struct stat file;
	bool is_used;

	if (stat(path, &file) < 0 || !S_ISREG(file.st_mode))
		return 0;
	is_used = is_same_file(&file, program);
	for (; *argv; argv++)
		is_used |= is_same_file(&file, *argv);
	if (is_used)
		return error_set(err, PEBT_EINVAL,
				 "%s: the command uses it, and the recording would replace it; "
				 "give -o another name",
				 path);
	if (file.st_size && !is_trace(path))
		return error_set(err, PEBT_EINVAL,
				 "%s: it is no trace, and the recording would replace it; remove "
				 "it, or give -o another name",
				 path);
	return 0;
}

int output_guard_check(const char *path, const char *program, char *const *argv,
		       struct pebt_error *err)
{
	char target[PATH_MAX], earlier[PATH_MAX + sizeof(EARLIER_SUFFIX)];
	int ret;

	if (strcmp(path, "-") == 0 || !realpath(path, target))
		return 0;
	snprintf(earlier, sizeof(earlier), "%s" EARLIER_SUFFIX, target);
	ret = check_file(path, program, argv, err);
	return ret < 0 ? ret : check_file(earlier, program, argv, err);
}
