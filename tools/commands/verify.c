/* SPDX-License-Identifier: MIT */
#include "cli/reading.h"
#include "commands/commands.h"

/* A trace that was made from damaged data records that fact, but is itself sound. */
static int verify(struct pebt_query *query)
{
	const struct pass checking = { .decoding = { .records = RECORDS_WHOLE,
						     .checks_everything = true } };
	const struct scan_tally *tally = query_tally(query);
	struct buffer *out = &results()->bytes;
	struct pebt_error err;
	bool is_sound;

	query_keep_events(query, PEBT_IS_COST | PEBT_IS_WAIT);
	if (query_run_with(query, &checking, &err) < 0)
		return fail_with(&err);
	is_sound = !(tally->version.major ? tally->is_broken : query_is_damaged(query));
	put_shown(out, query_name(query));
	put_plain(out, is_sound ? ": sound, with " : ": damaged; `pebt recover` can keep ");
	put_amount(out, query_amount(query));
	if (tally->unknown_chunks) {
		put_plain(out, ", and ");
		put_count(out, tally->unknown_chunks, "chunk", "chunks");
		put_plain(out, " of a later version");
	}
	put_plain(out, "\n");
	return is_sound ? STATUS_SUCCESS : STATUS_DAMAGED;
}

static int run(const struct options *options)
{
	struct path_list paths;
	int status = path_list_make(&paths, options);

	results_begin_screen(true);
	for (size_t i = 0, count = status ? 0 : paths.names.count; i < count; i++) {
		struct pebt_query *query;
		int result = open_query_of(options, &paths.names.items[i], 1, NULL, &query);

		if (result == STATUS_SUCCESS)
			result = verify(query);
		pebt_query_close(query);
		if (result != STATUS_SUCCESS && status != STATUS_FAILURE)
			status = result;
	}
	path_list_free(&paths);
	return status;
}

const struct command verify_command = {
	.name = "verify",
	.operands = "[TRACE...]",
	.summary = "Check every checksum, and every rule of the format",
	.example = "pebt verify attachment.pebt",
	.options = OPTION_LIST(&files_from_option),
	.run = run,
};
