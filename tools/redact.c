/* SPDX-License-Identifier: MIT */
#include "base/words.h"
#include "commands.h"
#include "editing.h"

#define KINDS "host|command|comms|directories|files|symbols|code|registers|data"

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

static int read_kept_kinds(const struct option_value *lists, struct redaction *redaction)
{
	for (size_t i = 0; i < lists->all.count; i++) {
		for (struct word rest = word_of(lists->all.items[i]); rest.text;) {
			char name[32];
			uint64_t kind;

			word_copy(word_trim(word_split(&rest, ',')), name, sizeof(name));
			if (!find_choice(KINDS, name, &kind))
				return usage_error("redact", "--keep takes " KINDS ", not '%s'",
						   name);
			redaction->keeps[kind] = true;
		}
	}
	return STATUS_SUCCESS;
}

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
	int status = read_kept_kinds(&options->values[OPTION_KEEP], &redaction);

	if (status == STATUS_SUCCESS)
		status = edit_run(options, (struct edit){ .copy.redaction = &redaction });
	if (status == STATUS_SUCCESS || status == STATUS_DAMAGED) {
		note_kinds(&redaction, false, "removed",
			   "anything of a kind that this pebt does not know");
		note_kinds(&redaction, true, "remains",
			   "code addresses, the sizes of functions, line numbers, build-ids, pids, "
			   "times, the CPU, and the events");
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
