/* SPDX-License-Identifier: MIT */
#include "cli/editing.h"
#include "commands/commands.h"
#include "edit/pseudonyms.h"
#include "edit/redaction.h"

#define KEY_VARIABLE "PEBT_REDACTION_KEY"

static const struct option_spec keep_option = {
	.name = "keep",
	CHOICES([PRIVATE_HOST] = "host", [PRIVATE_COMMAND] = "command", [PRIVATE_COMMS] = "comms",
		[PRIVATE_DIRECTORIES] = "directories", [PRIVATE_FILES] = "files",
		[PRIVATE_SYMBOLS] = "symbols", [PRIVATE_CODE] = "code",
		[PRIVATE_REGISTERS] = "registers", [PRIVATE_DATA] = "data",
		[PRIVATE_COMMIT] = "commit", [PRIVATE_LABELS] = "labels"),
	.takes_several = true,
	.help = "leave these in",
};

static const struct option_spec key_file_option = {
	.name = "key-file",
	.value = "FILE",
	.help = "make pseudonyms with this shared secret (default: $PEBT_REDACTION_KEY, or else "
		"your own)",
};

static const struct option_spec salt_option = {
	.name = "salt",
	.value = "TEXT",
	.help = "the same secret as a word, which other users can see while pebt runs",
};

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
	"the commit",
	"labels",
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

/* An empty secret counts as none: CI services give that to a job that may not see the real one. */
static int find_key(const struct options *options, struct pseudonym_key *key)
{
	const char *text = option_given(options, &salt_option) ? option_text(options, &salt_option)
							       : getenv(KEY_VARIABLE);
	struct pebt_error err;
	int ret;

	if (option_given(options, &key_file_option))
		ret = redaction_key_read(key, option_text(options, &key_file_option), &err);
	else if (text && *text)
		ret = redaction_key_parse(key, word_of(text), &err);
	else
		ret = redaction_key_of_user(key, &console_notes, &err);
	return ret < 0 ? fail_with(&err) : STATUS_SUCCESS;
}

static int run(const struct options *options)
{
	struct redaction redaction = { 0 };
	const struct rewriter rewriter = redaction_rewriter(&redaction);
	int status = options_conflict(options, OPTION_LIST(&key_file_option, &salt_option))
			     ? STATUS_USAGE
			     : find_key(options, &redaction.key);

	for (enum private_kind kind = 0; kind < PRIVATE_KIND_COUNT; kind++)
		redaction.privacy.keeps[kind] = option_number(options, &keep_option) >> kind & 1;
	if (status == STATUS_SUCCESS)
		status = edit_run(options, (struct edit){ .copy.rewriter = &rewriter });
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
	.options = OPTION_LIST(&new_trace_option, &keep_option, &key_file_option, &salt_option,
			       &level_option),
	.shared_options = reading_options,
	.run = run,
};
