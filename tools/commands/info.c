/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "commands/commands.h"
#include "render/views/info_json.h"
#include "render/views/info_text.h"

static int answer(const struct request *request, struct pebt_error *err)
{
	/* With a selection, it describes the trace that `pebt filter` would write. */
	int ret = query_apply_selection(request->query, err);

	query_describe_inputs(request->query);
	if (ret < 0 || (ret = pebt_query_run(request->query, err)) < 0)
		return ret;
	(request->document.format == FORMAT_JSON ? info_json_show : info_text_show)(
		document_bytes(&request->document), request->query);
	return 0;
}

const struct command info_command = {
	.name = "info",
	.operands = "[TRACE...]",
	.summary = "Show what a trace holds, and the CPU that it came from",
	.example = "pebt info run.pebt --format json",
	.options = OPTION_LIST(&text_or_json_option, &binary_option, &sysroot_option),
	.shared_options = reading_options,
	.run = answer_query,
	.answer = answer,
};
