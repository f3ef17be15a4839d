/* SPDX-License-Identifier: MIT */
#include "model/local_files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *local_file_refusal(struct provenance provenance, enum warrant warrant)
{
	switch (provenance.origin) {
	case ORIGIN_HERE:
		return NULL;
	case ORIGIN_UNSTATED:
		return warrant >= WARRANT_PROOF ? NULL : "the recording does not name its host";
	case ORIGIN_UNKNOWN:
		return warrant >= WARRANT_SERVER ? NULL : "the recording does not name its host";
	case ORIGIN_ELSEWHERE:
		return warrant >= WARRANT_SERVER ? NULL : "the recording is from another host";
	case ORIGIN_REDACTED:
		break;
	}
	return "the trace is redacted";
}

static bool starts_with_folder(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return length && strncmp(path, folder, length) == 0 &&
	       (folder[length - 1] == '/' || path[length] == '/');
}

/* A link that leads out of the folder is the user's own doing, but ".." is the trace's. */
bool local_file_is_under(const char *path, const char *folder)
{
	char real[PATH_MAX], real_folder[PATH_MAX];

	if (starts_with_folder(path, folder) && !strstr(path + strlen(folder), ".."))
		return true;
	return realpath(path, real) && realpath(folder, real_folder) &&
	       starts_with_folder(real, real_folder);
}
