/* SPDX-License-Identifier: MIT */
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

enum {
	FILE_MODE = S_IRUSR | S_IWUSR,
	NAME_ATTEMPTS = 100,
};

static int start(struct output *output, int fd, const char *name, struct pebt_error *err)
{
	int ret = fd < 0 ? error_errno(err, "%s: cannot create", name) : 0;

	output->fd = fd;
	output->owns_fd = fd >= 0;
	output->name = arena_string(&output->names, name);
	if (output->names.failed)
		ret = error_no_memory(err);
	if (ret < 0)
		output_close(output);
	return ret;
}

int output_adopt(struct output *output, int fd, const char *name, struct pebt_error *err)
{
	*output = (struct output){ 0 };
	return start(output, fd, name, err);
}

static bool is_stream(const char *path)
{
	struct stat status;

	return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static int open_stream(struct output *output, const char *path, struct pebt_error *err)
{
	if (strcmp(path, "-") != 0)
		return output_adopt(output, open(path, O_WRONLY | O_CLOEXEC), path, err);
	*output = (struct output){ .name = "standard output", .fd = STDOUT_FILENO };
	return 0;
}

/* A symbolic link is kept, and the file that it points to is replaced. */
static const char *follow_links(struct arena *names, const char *path)
{
	char *target = realpath(path, NULL);
	const char *copy = arena_string(names, target ? target : path);

	free(target);
	return copy;
}

/* A file with no name leaves nothing behind however the process ends. */
static int open_unnamed(struct output *output)
{
#ifdef O_TMPFILE
	char *path = arena_string(&output->names, output->destination);

	if (path && access("/proc/self/fd", X_OK) == 0)
		return open(dirname(path), O_TMPFILE | O_WRONLY | O_CLOEXEC, FILE_MODE);
#else
	(void)output;
#endif
	return -1;
}

static int create_named(const struct output *output, const char *path)
{
	(void)output;
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);
}

static int link_unnamed(const struct output *output, const char *path)
{
	char self[32];

	snprintf(self, sizeof(self), "/proc/self/fd/%d", output->fd);
	return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

/* Calls `claim` on names beside the destination until one is free, and gives its result. */
static int claim_temporary(struct output *output,
			   int (*claim)(const struct output *output, const char *path))
{
	for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
		const char *path = arena_printf(&output->names, "%s.%ld-%d.partial",
						output->destination, (long)getpid(), attempt);
		int result = path ? claim(output, path) : -1;

		if (result >= 0)
			output->temporary = path;
		if (result >= 0 || errno != EEXIST)
			return result;
	}
	return -1;
}

int output_open(struct output *output, const char *path, struct pebt_error *err)
{
	int fd = -1;

	if (is_stream(path))
		return open_stream(output, path, err);
	*output = (struct output){ 0 };
	output->destination = follow_links(&output->names, path);
	if (output->destination) {
		fd = open_unnamed(output);
		if (fd < 0)
			fd = claim_temporary(output, create_named);
	}
	return start(output, fd, path, err);
}

int output_open_in_place(struct output *output, const char *path, struct pebt_error *err)
{
	const char *target, *old;

	if (is_stream(path))
		return open_stream(output, path, err);
	*output = (struct output){ 0 };
	target = follow_links(&output->names, path);
	old = target ? arena_printf(&output->names, "%s" EARLIER_SUFFIX, target) : NULL;
	if (!old)
		return start(output, -1, path, err);
	if (rename(target, old) < 0 && errno != ENOENT) {
		int ret = error_errno(err, "%s: cannot keep the earlier file as %s", path, old);

		output_close(output);
		return ret;
	}
	return start(output, open(target, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, FILE_MODE),
		     path, err);
}

mode_t output_mode_allowed_by(const struct output *output, const char *input)
{
	struct stat own, other;
	mode_t common;

	if (fstat(output->fd, &own) < 0 ||
	    (strcmp(input, "-") ? stat(input, &other) : fstat(STDIN_FILENO, &other)) < 0 ||
	    !S_ISREG(other.st_mode))
		return 0;
	/* If the two files' groups differ, allow only what both the group and others have. */
	common = other.st_mode & (other.st_mode & S_IRWXG) >> 3;
	return other.st_gid == own.st_gid ? other.st_mode : common << 3 | common;
}

void output_share(struct output *output, mode_t mode)
{
	if (!output->destination)
		return;
	if (access(output->destination, F_OK) == 0)
		mode &= output_mode_allowed_by(output, output->destination);
	fchmod(output->fd, FILE_MODE | (mode & (S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)));
}

void output_make_private(struct output *output)
{
	struct stat status;

	if (fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode))
		fchmod(output->fd, status.st_mode & S_IRWXU);
}

int output_write(struct output *output, const void *data, size_t size, struct pebt_error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(output->fd, (const uint8_t *)data + done, size - done);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return error_errno(err, "%s: cannot write", output->name);
		done += (size_t)written;
		output->offset += (size_t)written;
	}
	return 0;
}

int output_rewrite(struct output *output, uint64_t offset, const void *data, size_t size,
		   struct pebt_error *err)
{
	return pwrite(output->fd, data, size, (off_t)offset) == (ssize_t)size
		       ? 0
		       : error_errno(err, "%s: cannot write", output->name);
}

int output_commit(struct output *output, struct pebt_error *err)
{
	if (!output->owns_fd)
		return 0;
	if (output->destination && !output->temporary && claim_temporary(output, link_unnamed) < 0)
		return error_errno(err, "%s: cannot create", output->name);
	output->owns_fd = false;
	if (close(output->fd) < 0)
		return error_errno(err, "%s: cannot write", output->name);
	if (output->destination && rename(output->temporary, output->destination) < 0)
		return error_errno(err, "%s: cannot create", output->name);
	output->temporary = NULL;
	return 0;
}

void output_close(struct output *output)
{
	if (output->owns_fd)
		close(output->fd);
	if (output->temporary)
		unlink(output->temporary);
	arena_free(&output->names);
	*output = (struct output){ 0 };
}

#define NAME "a scratch file"

/* Falls back to memory if no folder is writable. */
static int make_file(void)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/pebt-XXXXXX", folder && *folder ? folder : "/tmp");
	fd = mkstemp(path);
	if (fd >= 0)
		unlink(path);
#ifdef MFD_CLOEXEC
	if (fd < 0)
		fd = memfd_create("pebt", MFD_CLOEXEC);
#endif
	return fd;
}

int spool_append(struct spool *spool, struct output *output, struct pebt_error *err)
{
	off_t end;
	int fd, ret;

	if (!spool->is_open)
		spool->fd = make_file();
	spool->is_open = spool->fd >= 0;
	end = spool->is_open ? lseek(spool->fd, 0, SEEK_END) : -1;
	fd = end < 0 ? -1 : fcntl(spool->fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return error_errno(err, "cannot make " NAME " (see TMPDIR)");
	ret = output_adopt(output, fd, NAME " in TMPDIR", err);
	output->offset = (uint64_t)end;
	return ret;
}

void spool_close(struct spool *spool)
{
	if (spool->is_open)
		close(spool->fd);
	*spool = (struct spool){ 0 };
}
