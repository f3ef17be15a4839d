/* SPDX-License-Identifier: MIT */
#include "capture/system/own_process.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "capture/system/system_files.h"

void own_process_rename(const char *name)
{
	struct buffer line = { 0 };

	prctl(PR_SET_NAME, name);
	/* The arguments lie one after another from argv[0] on. */
	if (read_system_file(&line, "/proc/self/cmdline") && line.size > 1) {
		memset(program_invocation_name, 0, line.size - 1);
		snprintf(program_invocation_name, line.size - 1, "%s", name);
	}
	buffer_free(&line);
}

void own_process_close_files_but(int kept)
{
	DIR *files = opendir("/proc/self/fd");

	for (const struct dirent *entry; files && (entry = readdir(files));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (*entry->d_name != '.' && fd != kept && fd != dirfd(files))
			close(fd);
	}
	if (files)
		closedir(files);
}
