/* SPDX-License-Identifier: MIT */
#include "import/import.h"

#include "cli/heap.h"
#include "cli/writing.h"
#include "commands/commands.h"
#include "decode/branch_records.h"
#include "decode/pebs.h"

static const struct option_spec from_option = {
	.name = "from",
	CHOICES([FROM_AUTO] = "auto", [FROM_PERF] = "perf", [FROM_PERF_SCRIPT] = "perf-script",
		[FROM_PEBS] = "pebs", [FROM_PERFMON2] = "perfmon2", [FROM_LBR] = "lbr",
		[FROM_BTS] = "bts", [FROM_BTS32] = "bts32", [FROM_LIBKPERF] = "libkperf",
		[FROM_KLEEN] = "kleen"),
	.help = "the kind of input (default: tell from its bytes)",
};

static const struct option_spec pebs_format_option = {
	.name = "pebs-format",
	CHOICES([0] = "0", [1] = "1", [2] = "2", [3] = "3", [4] = "4", [5] = "5", [6] = "6",
		[PEBS_PENTIUM4_32] = "p4-32", [PEBS_PENTIUM4_64] = "p4-64"),
	.help = "of raw PEBS records; 4 to 6 can do without it",
};

static const struct option_spec lbr_format_option = {
	.name = "lbr-format",
	CHOICES([0] = "0", [1] = "1", [2] = "2", [3] = "3", [4] = "4", [5] = "5", [6] = "6",
		[7] = "7", [LBR_ARCHITECTURAL] = "architectural"),
	.help = "of raw LBR entries",
};

static const struct option_spec lbr_depth_option = {
	.name = "lbr-depth",
	.value = "N",
	.help = "the entries in each snapshot of --from lbr",
	.least = 1,
	.most = 64,
};

static const struct option_spec core_option = {
	.name = "core",
	CHOICES([CORE_NEHALEM] = "nehalem", [CORE_WESTMERE] = "westmere",
		[CORE_SANDY_BRIDGE] = "sandy-bridge", [CORE_HASWELL] = "haswell",
		[CORE_SKYLAKE] = "skylake", [CORE_SKYLAKE_SERVER] = "skylake-server",
		[CORE_GOLDEN_COVE] = "golden-cove", [CORE_SAPPHIRE_RAPIDS] = "sapphire-rapids",
		[CORE_GRACEMONT] = "gracemont", [CORE_CRESTMONT] = "crestmont",
		[CORE_LION_COVE] = "lion-cove"),
	.help = "what wrote the PEBS records, for their data sources and latencies",
};

static const struct option_spec counters_option = {
	.name = "counters",
	.value = "LIST",
	.help = "the counters that had PEBS on, such as 0,2; fixed ones start at 32",
};

static const struct option_spec loads_option = {
	.name = "loads",
	.value = "LIST",
	.help = "the counters that counted loads",
};

static const struct option_spec stores_option = {
	.name = "stores",
	.value = "LIST",
	.help = "the counters that counted stores",
};

static const struct option_spec period_option = {
	.name = "period",
	.letter = 'c',
	.value = "N",
	.help = "the events that each raw record stands for",
	.least = 1,
	.most = INT64_MAX,
};

#define KIND(name) (1U << FROM_##name)
#define PEBS_KINDS (KIND(PEBS) | KIND(PERFMON2))

static bool parse_counters(const struct option_value *value, uint64_t *mask)
{
	for (size_t i = 0; i < value->all.count; i++) {
		for (const char *text = value->all.items[i];; text++) {
			char *end;
			unsigned long counter = strtoul(text, &end, 10);

			if (*text < '0' || *text > '9' || counter >= 64 || (*end && *end != ','))
				return false;
			*mask |= UINT64_C(1) << counter;
			text = end;
			if (!*text)
				break;
		}
	}
	return true;
}

/* Names an option that has no effect on this kind of input, since that is likely a mistake. */
static const char *needless_option(const struct options *options, enum import_kind kind)
{
	static const struct {
		const struct option_spec *spec;
		unsigned kinds;
	} uses[] = {
		{ .spec = &pebs_format_option, .kinds = PEBS_KINDS },
		{ .spec = &core_option, .kinds = PEBS_KINDS },
		{ .spec = &counters_option, .kinds = PEBS_KINDS },
		{ .spec = &loads_option, .kinds = PEBS_KINDS },
		{ .spec = &stores_option, .kinds = PEBS_KINDS },
		{ .spec = &period_option, .kinds = PEBS_KINDS | KIND(LBR) },
		{ .spec = &lbr_format_option, .kinds = KIND(PEBS) | KIND(LBR) },
		{ .spec = &lbr_depth_option, .kinds = KIND(LBR) },
	};

	for (size_t i = 0; i < COUNT_OF(uses); i++)
		if (option_given(options, uses[i].spec) && !(uses[i].kinds >> kind & 1))
			return uses[i].spec->name;
	return NULL;
}

static const char *problem_with(const struct options *options, const struct raw_options *raw)
{
	if (raw->kind == FROM_LBR && !(option_given(options, &lbr_format_option) && raw->lbr_depth))
		return "--from lbr needs --lbr-format and --lbr-depth";
	if (raw->kind == FROM_PEBS && raw->lbr_format != 5 && raw->lbr_format < 7)
		return "PEBS records hold LBR format 5, 7 or architectural only";
	if (raw->loads | raw->stores && raw->core == CORE_UNKNOWN)
		return "--loads and --stores need --core";
	if (raw->loads & raw->stores)
		return "one counter cannot be in both --loads and --stores";
	if (raw->stores && raw->core < CORE_SANDY_BRIDGE)
		return "that core has no precise stores";
	return NULL;
}

static int raw_options_from(const struct options *options, struct raw_options *raw)
{
	*raw = raw_options_default();
	raw->kind = (enum import_kind)option_number(options, &from_option);
	raw->lbr_depth = (unsigned)option_number(options, &lbr_depth_option);
	raw->period = option_number(options, &period_option);
	if (option_given(options, &pebs_format_option))
		raw->pebs_format = (unsigned)option_number(options, &pebs_format_option);
	if (option_given(options, &lbr_format_option))
		raw->lbr_format = (unsigned)option_number(options, &lbr_format_option);
	if (option_given(options, &core_option))
		raw->core = (enum core_kind)option_number(options, &core_option);
	if (needless_option(options, raw->kind))
		return usage_error("import", "--%s needs a --from that it applies to",
				   needless_option(options, raw->kind));
	if (!parse_counters(option_value(options, &counters_option), &raw->counters) ||
	    !parse_counters(option_value(options, &loads_option), &raw->loads) ||
	    !parse_counters(option_value(options, &stores_option), &raw->stores))
		return usage_error("import",
				   "counters are numbers from 0 to 63, with commas between them");
	return problem_with(options, raw) ? usage_error("import", "%s", problem_with(options, raw))
					  : STATUS_SUCCESS;
}

struct importing {
	const char *path;
	struct input input;
	struct raw_options options;
	const struct search_path *search;
	bool partial;
};

static int fill(void *context, struct pebt_writer *writer, struct embedder *embedder,
		struct pebt_error *err)
{
	struct importing *importing = context;
	struct provenance provenance = { 0 };
	struct ingest ingest;
	int ret;

	ingest_init(&ingest, writer, &console_notes);
	ingest.embedder = embedder;
	ingest.frame_rules.search = importing->search;
	ret = import_run(&importing->input, importing->options, &ingest, err);
	importing->partial = ingest.description.recording.flags & PEBT_RECORDING_PARTIAL;
	provenance_add(&provenance, &ingest.description.recording, ingest.latest_sample_time,
		       file_time_of(importing->path));
	embedder_set_provenance(embedder, provenance);
	ingest_free(&ingest);
	return ret;
}

static int run(const struct options *options)
{
	struct embed_options embed_options = embed_options_from(options);
	struct importing importing = { .path = options->operands[0],
				       .search = &embed_options.search };
	const struct trace_filler filler = {
		.fill = fill, .context = &importing, .inputs = options->operands, .input_count = 1
	};
	struct pebt_error err;
	int ret;

	if (options->operand_count != 1)
		return usage_error("import", "import takes one input file");
	if (raw_options_from(options, &importing.options) != STATUS_SUCCESS)
		return STATUS_USAGE;
	if (import_open_any(&importing.input, options->operands[0], &err) < 0)
		return fail_with(&err);
	heap_prefer_huge_pages();
	ret = check_writing(options, options->operands, 1, &err);
	if (ret == 0)
		ret = write_trace(options, &embed_options, &filler, &err);
	input_close(&importing.input);
	if (ret < 0)
		return fail_with(&err);
	return importing.partial ? STATUS_DAMAGED : STATUS_SUCCESS;
}

const struct command import_command = {
	.name = "import",
	.operands = "INPUT",
	.summary = "Turn perf's data or text, or a raw PEBS, LBR or BTS buffer, into a trace",
	.example = "pebt import perf.data -o run.pebt",
	.options = OPTION_LIST(&output_option, &from_option, &level_option, &embed_option,
			       &binary_option, &sysroot_option, &pebs_format_option,
			       &lbr_format_option, &lbr_depth_option, &core_option,
			       &counters_option, &loads_option, &stores_option, &period_option),
	.run = run,
};
