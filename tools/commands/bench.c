/* SPDX-License-Identifier: MIT */
#include "cli/recording.h"
#include "commands/commands.h"

static const struct option_spec isa_option = {
	.name = "isa",
	ISA_CHOICES,
	.help = "the CPU that the program sees (default x86-64-v3)",
};

static void note_settings(const struct benchmarking *benchmarking, enum isa isa)
{
	struct buffer text = { 0 };

	array_each (setting, &benchmarking->settings)
		put_format(&text, strchr(*setting, ' ') ? " '%s'" : " %s", *setting);
	note(&console_notes, "recording with --exact --model --isa %s, and with%s",
	     isa_option.choices[isa], buffer_text(&text));
	buffer_free(&text);
}

static int bench(const struct options *options, const struct benchmarking *benchmarking,
		 const struct model_sizes *sizes)
{
	enum isa isa = option_given(options, &isa_option)
			       ? (enum isa)option_number(options, &isa_option)
			       : ISA_V3;
	struct pmus pmus = { 0 };
	struct recorder recorder = {
		.choice = SOURCE_STEP,
		.sampling = { .pmus = &pmus,
			      .mode = MODE_EXACT,
			      .isa = isa,
			      .model = sizes,
			      .benchmarking = benchmarking },
		.settings = benchmarking->settings.items,
		.setting_count = benchmarking->settings.count,
	};
	int status = STATUS_RECORD_FAILURE;

	note_settings(benchmarking, isa);
	if (pmus_load(&pmus))
		status = run_recorder(options, &recorder);
	else
		fail_for_memory();
	pmus_free(&pmus);
	return status;
}

static int run(const struct options *options)
{
	struct benchmarking benchmarking = { 0 };
	struct model_sizes sizes;
	struct pebt_error err;
	int status = options->operand_count ? check_recording(options, &sizes)
					    : usage_error("bench", "bench needs a command to run");

	if (status == STATUS_SUCCESS &&
	    benchmarking_prepare(&benchmarking, options->operands, &err) < 0) {
		fail_with(&err);
		status = STATUS_RECORD_FAILURE;
	}
	if (status == STATUS_SUCCESS)
		status = bench(options, &benchmarking, &sizes);
	benchmarking_free(&benchmarking);
	return status;
}

const struct command bench_command = {
	.name = "bench",
	.operands = "[--] COMMAND [ARGUMENT...]",
	.summary = "Record a command's benchmarks for `diff`, alike on every run",
	.example = "pebt bench -o bench.pebt -- gzip -kf big-file",
	.options = OPTION_LIST(&output_option, &within_option, &isa_option, &model_sizes_option,
			       RECORDING_OPTIONS),
	.runs_program = true,
	.run = run,
};
