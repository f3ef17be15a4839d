/* SPDX-License-Identifier: MIT */
#include "model/provenance.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/numbers.h"

/* A program's last writes may come after its last sample. */
#define AFTERMATH_NS NS_PER_SECOND
/* perf may take this long to finish its file. */
#define FINISHING_NS (60 * NS_PER_SECOND)

static enum origin origin_of(const struct pebt_recording *recording)
{
	struct utsname system;

	/* A merge with another trace clears the flag, but leaves the pseudonyms. */
	if (recording->flags & PEBT_RECORDING_REDACTED || recording->key_id)
		return ORIGIN_REDACTED;
	if (!recording->host)
		return ORIGIN_UNSTATED;
	return uname(&system) >= 0 && strcmp(recording->host, system.nodename) == 0
		       ? ORIGIN_HERE
		       : ORIGIN_ELSEWHERE;
}

void provenance_widen_origin(struct provenance *provenance, enum origin origin)
{
	if (origin > provenance->origin)
		provenance->origin = origin;
}

void provenance_add(struct provenance *provenance, const struct pebt_recording *recording,
		    uint64_t last_time, uint64_t file_time)
{
	uint64_t length = last_time - min_u64(last_time, recording->time_origin);
	uint64_t began = recording->start_time, ended = saturating_add(began, length);

	if (!recording->start_time) {
		began = file_time - min_u64(file_time, saturating_add(length, FINISHING_NS));
		ended = file_time;
	}
	provenance_widen_origin(provenance, origin_of(recording));
	provenance->built_by = provenance->ended ? min_u64(provenance->built_by, ended) : ended;
	provenance->began = provenance->ended ? min_u64(provenance->began, began) : began;
	provenance->ended = max_u64(provenance->ended, saturating_add(ended, AFTERMATH_NS));
}

uint64_t file_time_of(const char *path)
{
	struct stat status;

	if (strcmp(path, "-") == 0 || stat(path, &status) < 0 || S_ISFIFO(status.st_mode))
		clock_gettime(CLOCK_REALTIME, &status.st_mtim);
	return ns_of(status.st_mtim);
}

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
