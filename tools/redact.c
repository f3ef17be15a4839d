/* SPDX-License-Identifier: MIT */
#include "commands.h"
#include "editing.h"

static const char *const descriptions[PRIVATE_KIND_COUNT] = {
	"the host name and kernel release",
	"the command line",
	"process names",
	"directories",
	"file names",
	"symbol names",
	"code bytes",
	"register values",
	"data addresses",
};

static void note_kinds(const struct redaction *redaction, bool are_kept, const char *heading,
		       const char *ending)
{
	struct buffer list = { 0 };

	for (enum private_kind kind = 0; kind < PRIVATE_KIND_COUNT; kind++) {
		bool has_pseudonyms =
			!are_kept && (kind == PRIVATE_FILES || kind == PRIVATE_SYMBOLS);

		if (redaction->has_met[kind] && redaction->keeps[kind] == are_kept)
			put_format(&list, "%s%s, ", descriptions[kind],
				   has_pseudonyms ? " (now pseudonyms)" : "");
	}
	buffer_put_string(&list, ending);
	if (!list.failed)
		note(&console_notes, "%s: %s", heading, (const char *)list.data);
	buffer_free(&list);
}

static int run(const struct options *options)
{
	struct redaction redaction = { .salt = options->values[OPTION_SALT].text };
	int status;

	for (enum private_kind kind = 0; kind < PRIVATE_KIND_COUNT; kind++)
		redaction.keeps[kind] = options->values[OPTION_KEEP].number >> kind & 1;
	status = edit_run(options, (struct edit){ .copy.redaction = &redaction });
	if (status == STATUS_SUCCESS || status == STATUS_DAMAGED) {
		note_kinds(&redaction, false, "removed",
			   "anything of a kind that this pebt does not know");
		note_kinds(&redaction, true, "remains",
			   "code addresses, the sizes of functions, line numbers, build-ids and "
			   "file hashes, "
			   "recording ids, pids, cgroup ids, times, the CPU, and the events");
	}
	redaction_free(&redaction);
	return status;
}

const struct command redact_command = {
	.name = "redact",
	.operands = "[TRACE...]",
	.summary = "Write a trace that is safe to share, with the same counts",
	.example = "pebt redact run.pebt --keep symbols -o for-the-bug-report.pebt",
	.options = (const enum option_id[]){ OPTION_NEW_TRACE, OPTION_KEEP, OPTION_SALT,
					     OPTION_LEVEL, 0 },
	.selects = true,
	.run = run,
};
