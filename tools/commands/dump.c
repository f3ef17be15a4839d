/* SPDX-License-Identifier: MIT */
#include "cli/answering.h"
#include "commands/commands.h"
#include "render/views/answers.h"

static const struct option_spec instructions_option = {
	.name = "insns",
	.help = "show the instructions that each sample's stack ran through",
};

static const struct option_spec symbolize_option = {
	.name = "symbolize",
	.help = "add functions, lines and inlined frames, and each branch's kind",
};

static int answer(const struct request *request, struct pebt_error *err)
{
	const struct dump_request wanted = {
		.with_instructions = option_given(request->options, &instructions_option),
		.with_symbols = option_given(request->options, &symbolize_option),
	};

	return dump_show(&request->document, request->query, wanted, err);
}

const struct command dump_command = {
	.name = "dump",
	.operands = "[TRACE...]",
	.summary = "Print every record",
	.example = "pebt dump run.pebt --format json | jq 'select(.type == \"sample\") | .ip'",
	.options = OPTION_LIST(&text_or_json_option, &symbolize_option, &instructions_option,
			       &no_inline_option, &binary_option, &sysroot_option),
	.shared_options = reading_options,
	.prints_stream = true,
	.run = answer_query,
	.answer = answer,
};
