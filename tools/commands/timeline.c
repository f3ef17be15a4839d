/* SPDX-License-Identifier: MIT */
#include "base/words.h"
#include "cli/answering.h"
#include "cli/finding.h"
#include "cli/reading.h"
#include "commands/commands.h"
#include "render/views/answers.h"

/* They take 1 GB. */
enum {
	MOST_STINTS = 40000000
};

static const struct option_spec intervals_option = {
	.name = "intervals",
	.help = "show only the intervals that differ from the rest",
};
static const struct option_spec step_option = {
	.name = "step",
	.value = "TIME",
	.help = "the time of one column, or of one row of CSV and JSON, such as 10ms",
	.parse = word_to_duration,
};

static int answer(const struct request *request, struct pebt_error *err)
{
	const struct timeline_request wish = {
		.step_ns = option_number(request->options, &step_option),
		.threads = !option_given(request->options, &top_option) ? 0
			   : request->document.top                      ? request->document.top
									: SIZE_MAX,
		.has_only_intervals = option_given(request->options, &intervals_option)
	};
	struct activity activity = { .most_stints = MOST_STINTS };
	int ret = activity_join(&activity, request->query, err);

	if (ret == 0 && (ret = pebt_query_run(request->query, err)) >= 0)
		ret = timeline_show(&request->document, &activity, wish, err);
	activity_free(&activity);
	return ret;
}

const struct command timeline_command = {
	.name = "timeline",
	.operands = "[FUNCTION] [TRACE...]",
	.summary = "Show what ran when, and the intervals that differ from the rest",
	.example = "pebt timeline run.pebt",
	.options = OPTION_LIST(&selected_function_option, &intervals_option, &step_option,
			       &top_option, &table_format_option, NAMING_OPTIONS),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
