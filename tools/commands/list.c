/* SPDX-License-Identifier: MIT */
#include "capture/recorder/survey.h"
#include "capture/request/model_events.h"
#include "cli/answering.h"
#include "commands/commands.h"
#include "render/views/info_json.h"
#include "render/views/info_text.h"
#include "table/table.h"

static void print_core(struct buffer *out, const struct surveyed_core *core,
		       const struct pebt_cpu *cpu)
{
	const struct cpuid_facts *facts = &core->facts;

	info_begin_line(out, "PMU");
	if (!core->pmu) {
		put_format(out, "none%s\n",
			   facts->is_virtual ? ": this virtual machine was given no counters" : "");
		put_plain(info_begin_line(out, "PEBS, LBR"), "none\n");
		return;
	}
	put_shown(out, core->pmu->name);
	if (core->pmu->cpus) {
		put_plain(out, " on CPUs ");
		put_shown(out, core->pmu->cpus);
	}
	if (facts->pmu_version)
		put_format(out, ", version %u: %u counters of %u bits, and %u fixed ones of %u",
			   facts->pmu_version, facts->counters, facts->counter_width,
			   facts->fixed_counters, facts->fixed_counter_width);
	put_plain(out, "\n");
	put_plain(info_begin_line(out, "PEBS"), core->precision ? "" : "none that opens");
	if (core->precision) {
		put_format(out, "precision up to %u, ", core->precision);
		info_put_fact(out, "format", cpu->pebs_format);
	}
	put_plain(out, "\n");
	put_plain(info_begin_line(out, "LBR"), core->pmu->lbr_depth ? "" : "none");
	if (core->pmu->lbr_depth) {
		put_format(out, "depth %u, ", core->pmu->lbr_depth);
		info_put_fact(out, "format", cpu->lbr_format);
	}
	put_plain(out, "\n");
}

static void print_source(struct buffer *out, const struct surveyed_source *source)
{
	info_begin_line(out, source->name);
	put_plain(out, !source->is_usable             ? "not usable"
		       : !source->has_branches        ? "usable, but without branches"
		       : strcmp(source->name, "step") ? "usable"
						      : "usable, with software-made branches");
	if (source->why_not) {
		put_plain(out, ": ");
		put_shown(out, source->why_not);
	}
	put_plain(out, "\n");
}

static void print_text(const struct document *document, const struct survey *survey)
{
	struct result_table table;
	struct buffer *out = document_bytes(document);

	put_plain(out, "Machine\n");
	info_print_cpu(out, &survey->machine.cpu);
	for (size_t i = 0; i < survey->cores.count; i++)
		print_core(out, &survey->cores.items[i], &survey->machine.cpu);
	put_plain(out, "\nSources\n");
	for (size_t i = 0; i < COUNT_OF(survey->sources); i++)
		print_source(out, &survey->sources[i]);
	put_plain(out, survey->events.count ? "\n" : "\nNo such event opens.\n");
	if (!survey->events.count)
		return;
	table_begin(&table, document, NULL);
	for (size_t i = 0; i < survey->events.count; i++) {
		const struct surveyed_event *event = &survey->events.items[i];

		TEXT_COLUMN(&table, NULL, event->name, SHOWN("event", ESSENTIAL),
			    .is_own_text = true);
		TEXT_COLUMN(&table, NULL, event->can_be_sampled ? "sample or count" : "count",
			    SHOWN("use", ESSENTIAL));
		COUNT_COLUMN(&table, NULL, event->precision, event->precision,
			     SHOWN_IF_KNOWN("precision", ESSENTIAL));
		TEXT_COLUMN(&table, NULL, event->has_branches ? "yes" : NULL,
			    SHOWN_IF_KNOWN("branches", ESSENTIAL));
		table_end_row(&table);
	}
	table_end(&table);
}

static void put_core(struct json *json, const struct surveyed_core *core)
{
	const struct cpuid_facts *facts = &core->facts;

	json_open(json, NULL, '{');
	json_string(json, "name", core->pmu->name);
	json_string(json, "cpus", core->pmu->cpus);
	json_number_if(json, "version", facts->pmu_version, facts->pmu_version);
	json_number_if(json, "counters", facts->pmu_version, facts->counters);
	json_number_if(json, "counter_width", facts->pmu_version, facts->counter_width);
	json_number_if(json, "fixed_counters", facts->pmu_version, facts->fixed_counters);
	json_number_if(json, "fixed_counter_width", facts->pmu_version, facts->fixed_counter_width);
	json_number(json, "precision", core->precision);
	json_number(json, "lbr_depth", core->pmu->lbr_depth);
	json_close(json, '}');
}

static void put_source(struct json *json, const struct surveyed_source *source)
{
	json_open(json, NULL, '{');
	json_string(json, "name", source->name);
	json_bool(json, "usable", source->is_usable);
	json_bool(json, "branches", source->has_branches);
	json_string(json, "reason", source->why_not);
	json_close(json, '}');
}

static void put_event(struct json *json, const struct surveyed_event *event)
{
	json_open(json, NULL, '{');
	json_string(json, "name", event->name);
	json_bool(json, "samples", event->can_be_sampled);
	json_number(json, "precision", event->precision);
	json_bool(json, "branches", event->has_branches);
	json_close(json, '}');
}

static void print_json(const struct document *document, const struct survey *survey)
{
	struct json json = { .out = document_bytes(document) };

	json_open(&json, NULL, '{');
	info_put_cpu(&json, &survey->machine.cpu);
	json_bool(&json, "virtual", survey->cores.items->facts.is_virtual);
	json_open(&json, "pmus", '[');
	for (size_t i = 0; i < survey->cores.count && survey->cores.items[i].pmu; i++)
		put_core(&json, &survey->cores.items[i]);
	json_close(&json, ']');
	json_open(&json, "sources", '[');
	for (size_t i = 0; i < COUNT_OF(survey->sources); i++)
		put_source(&json, &survey->sources[i]);
	json_close(&json, ']');
	json_open(&json, "events", '[');
	for (size_t i = 0; i < survey->events.count; i++)
		put_event(&json, &survey->events.items[i]);
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
}

static int run(const struct options *options)
{
	const struct document document = document_from(
		options, (enum output_format)option_number(options, &text_or_json_option));
	struct survey survey = { 0 };
	struct pebt_error err;
	int status = STATUS_SUCCESS;

	if (options->operand_count > 1)
		return usage_error("list", "list takes one part of a name at most");
	if (survey_make(&survey, options->operand_count ? *options->operands : "", &err) < 0)
		status = fail_with(&err);
	else
		(document.format == FORMAT_JSON ? print_json : print_text)(&document, &survey);
	if (!pfm_is_available())
		note(&console_notes,
		     "this pebt was built without libpfm4, so it lacks the names of "
		     "each CPU model's own events");
	survey_free(&survey);
	return status;
}

const struct command list_command = {
	.name = "list",
	.operands = "[PART-OF-AN-EVENT'S-NAME]",
	.summary = "Show what this machine can record, and why not the rest",
	.example = "pebt list mem",
	.options = OPTION_LIST(&text_or_json_option),
	.run = run,
};
