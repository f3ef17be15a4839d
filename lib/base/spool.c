/* SPDX-License-Identifier: MIT */
#include "base/spool.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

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
