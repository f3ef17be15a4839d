/* SPDX-License-Identifier: MIT */
#include "commands.h"
#include "edit/redaction_key.h"
#include "editing.h"

#define KEY_VARIABLE "PEBT_REDACTION_KEY"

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

		if (redaction->privacy.has_met[kind] && redaction->privacy.keeps[kind] == are_kept)
			put_format(&list, "%s%s, ", descriptions[kind],
				   has_pseudonyms ? " (now pseudonyms)" : "");
	}
	buffer_put_string(&list, ending);
	if (!list.failed)
		note(&console_notes, "%s: %s", heading, (const char *)list.data);
	buffer_free(&list);
}

/* A CI service gives an empty variable for a secret that a job may not see. */
static int find_key(const struct option_value *values, struct pseudonym_key *key)
{
	const char *text =
		values[OPTION_SALT].given ? values[OPTION_SALT].text : getenv(KEY_VARIABLE);
	struct pebt_error err;
	int ret;

	if (values[OPTION_KEY_FILE].given)
		ret = redaction_key_read(key, values[OPTION_KEY_FILE].text, &err);
	else if (text && *text)
		ret = redaction_key_parse(key, word_of(text), &err);
	else
		ret = redaction_key_of_user(key, &console_notes, &err);
	return ret < 0 ? fail_with(&err) : STATUS_SUCCESS;
}

static int run(const struct options *options)
{
	static const enum option_id conflict[] = { OPTION_KEY_FILE, OPTION_SALT, 0 };
	struct redaction redaction = { 0 };
	int status = options_conflict(options, "redact", conflict)
			     ? STATUS_USAGE
			     : find_key(options->values, &redaction.key);

	for (enum private_kind kind = 0; kind < PRIVATE_KIND_COUNT; kind++)
		redaction.privacy.keeps[kind] = options->values[OPTION_KEEP].number >> kind & 1;
	if (status == STATUS_SUCCESS)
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
	.options = (const enum option_id[]){ OPTION_NEW_TRACE, OPTION_KEEP, OPTION_KEY_FILE,
					     OPTION_SALT, OPTION_LEVEL, 0 },
	.selects = true,
	.run = run,
};
