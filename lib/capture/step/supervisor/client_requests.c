/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/client_requests.h"

#include <limits.h>
#include <unistd.h>

#include "capture/step/supervisor/measuring.h"
#include "capture/system/running.h"

#define NO_BENCHMARK "Metadata: " /* how CodSpeed's labels for other things begin */

enum {
	DUMP_STATS = 0x43540000,
	ZERO_STATS,
	TOGGLE_COLLECT,
	DUMP_STATS_AT,
	START_INSTRUMENTATION,
	STOP_INSTRUMENTATION,
	CACHEGRIND_START = 0x43470000,
	CACHEGRIND_STOP,
};

/* Skips the folders that a path shares with the working directory, as they tell of the checkout. */
static const char *without_checkout(const struct member *member, const char *label)
{
	char directory[PATH_MAX];
	size_t shared = 0;

	if (*label != '/' || !process_link(member->leader.pid, "cwd", directory))
		return label;
	for (size_t i = 0; label[i] && label[i] == (directory[i] ? directory[i] : '/'); i++) {
		shared = label[i] == '/' && label[i + 1] && i ? i + 1 : shared;
		if (!directory[i])
			break;
	}
	return label + shared;
}

static void dump_at(struct family *family, struct member *member, uint64_t address)
{
	char label[BENCHMARK_NAME_SIZE] = "";

	if (pread(member->memory, label, sizeof(label) - 1, (off_t)address) <= 0 || !*label)
		strcpy(label, UNNAMED_BENCHMARK);
	measuring_close(family, member,
			strncmp(label, NO_BENCHMARK, strlen(NO_BENCHMARK)) == 0
				? NULL
				: without_checkout(member, label),
			1);
}

void client_request(struct family *family, struct seat *seat, const struct mailbox *mailbox)
{
	struct member *member = seat->member;
	struct measurement *measurement = &member->measurement;
	uint64_t code = mailbox->client_request[0];
	bool starts = code == START_INSTRUMENTATION || code == CACHEGRIND_START;

	if (code - DUMP_STATS > STOP_INSTRUMENTATION - DUMP_STATS && !starts &&
	    code != CACHEGRIND_STOP)
		return;
	measuring_catch_up(family, member);
	measurement->makes_requests = true;
	if (starts || code == TOGGLE_COLLECT)
		measuring_take_control(family, member);
	if (code == DUMP_STATS_AT)
		dump_at(family, member, mailbox->client_request[1]);
	else if (code == DUMP_STATS || code == ZERO_STATS)
		measuring_close(family, member, code == DUMP_STATS ? UNNAMED_BENCHMARK : NULL, 1);
	else if (code == TOGGLE_COLLECT)
		measuring_switch(seat, !measuring_is_on(seat));
	else
		measuring_switch_all(family, member, starts);
	measurement->has_switched |= code == STOP_INSTRUMENTATION || code == CACHEGRIND_STOP;
	measurement->has_measured |=
		code != DUMP_STATS && code != DUMP_STATS_AT && measuring_is_on(seat);
}
