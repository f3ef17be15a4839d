/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <time.h>

#include "console.h"
#include "info.h"
#include "model/ending.h"
#include "model/events.h"
#include "model/object_list.h"

struct buffer *info_begin_line(const char *label)
{
	put_format(results(), "  %-12s", label);
	return results();
}

static void print_line(const char *label, const char *text)
{
	if (!text)
		return;
	put_shown(info_begin_line(label), text);
	put_plain(results(), "\n");
}

void info_put_fact(struct buffer *out, const char *name, struct pebt_fact fact)
{
	put_format(out, "%s ", name);
	if (!fact.origin)
		put_plain(out, "unknown");
	else if (unnumbered_format_name(fact.value))
		put_plain(out, unnumbered_format_name(fact.value));
	else
		put_decimal(out, fact.value);
	if (fact.origin == PEBT_INFERRED)
		put_plain(out, " (inferred from the model)");
}

void info_print_cpu(const struct pebt_cpu *cpu)
{
	struct buffer *out = results();

	print_line("CPU", cpu->brand ? cpu->brand : "unknown");
	if (cpu->vendor) {
		put_shown(info_begin_line(""), cpu->vendor);
		put_format(out, ", family %" PRIu64 ", model %" PRIu64 ", stepping %" PRIu64 "\n",
			   cpu->family.value, cpu->model.value, cpu->stepping.value);
	} else {
		print_line("", cpu->identifier);
	}
	if (cpu->architecture) {
		put_shown(info_begin_line(""), cpu->architecture);
		if (cpu->count.origin)
			put_format(out, ", %" PRIu64 " online", cpu->count.value);
		put_plain(out, "\n");
	}
	for (size_t i = 0; i < cpu->core_type_count; i++) {
		const struct pebt_core_type *type = cpu->core_types[i];

		put_shown(info_begin_line("Core type"), type->name ? type->name : "unnamed");
		put_plain(out, ": CPUs ");
		put_shown(out, type->cpus ? type->cpus : "unknown");
		info_put_fact(out, ", LBR depth", type->lbr_depth);
		put_plain(out, "\n");
	}
}

static void print_hardware(const struct pebt_cpu *cpu)
{
	struct buffer *out = info_begin_line("PEBS");

	info_put_fact(out, "format", cpu->pebs_format);
	if (cpu->pebs_trap.origin)
		put_plain(out, cpu->pebs_trap.value ? ", trap-like" : ", fault-like");
	if (cpu->pebs_groups.origin)
		put_format(out, ", groups 0x%" PRIx64, cpu->pebs_groups.value);
	if (cpu->perf_capabilities.origin)
		put_format(out, ", PERF_CAPABILITIES 0x%" PRIx64, cpu->perf_capabilities.value);
	put_plain(out, "\n");
	info_put_fact(info_begin_line("LBR"), "format", cpu->lbr_format);
	info_put_fact(out, ", depth", cpu->lbr_depth);
	put_plain(out, "\n");
}

static void print_event(const struct pebt_event *event, struct event_totals totals)
{
	struct buffer *out = info_begin_line("Event");
	bool is_sampled = totals.samples || event->period || event->frequency;

	put_shown(out, event->name ? event->name : "unnamed");
	put_plain(out, ": ");
	if (totals.has_total) {
		put_grouped(out, totals.total);
		put_plain(out, is_sampled ? " counted, " : " counted");
	}
	if (is_sampled || !totals.has_total)
		put_count(out, totals.samples, "sample", "samples");
	if (event->period || event->frequency) {
		put_plain(out, event->period ? ", period " : ", at ");
		put_grouped(out, event->period ? event->period : event->frequency);
		put_plain(out, event->period ? "" : " Hz");
	}
	if (event->precision)
		put_format(out, ", precision %" PRIu32, event->precision);
	if (event->branch_source) {
		put_plain(out, ", ");
		put_count(out, totals.entries, "branch", "branches");
	}
	put_plain(out,
		  event->branch_filter & BRANCH_FILTER_CALL_STACK ? " in call-stack mode\n" : "\n");
	if (event_is_time_shared(event))
		put_format(info_begin_line(""), "it had a counter for only %u%% of the time\n",
			   event_percent_running(event));
	if (event->branch_source == PEBT_BRANCHES_STEPPED)
		print_line("", "software-made branches: they follow the sampled IP, and have no "
			       "cycles or prediction");
	else if (event_is_counted(event))
		print_line("", "software-made counts: each sample says how often an instruction or "
			       "a range ran");
	else if (event->branch_source == PEBT_BRANCHES_STACK && event_has_software_branches(event))
		print_line("", "software-made branches, sampled by their count, with no cycles or "
			       "prediction");
	else if (event_has_software_branches(event))
		print_line("", "software-made branches: every one that was taken, with no cycles "
			       "or prediction");
}

static void print_times(const struct pebt_recording *recording,
			const struct recording_overview *overview)
{
	time_t start = (time_t)(recording->start_time / NS_PER_SECOND);
	char date[64];
	struct tm parts;

	if (recording->start_time && gmtime_r(&start, &parts) &&
	    strftime(date, sizeof(date), "%F %T UTC", &parts))
		print_line("Started", date);
	if (overview->has_times)
		put_format(info_begin_line("Duration"), "%.3f s\n",
			   (double)(overview->last_time - overview->first_time) / NS_PER_SECOND);
}

static void print_recording(const struct pebt_recording *recording,
			    const struct recording_overview *overview)
{
	put_format(results(), "\nRecording %s\n",
		   build_id_text((struct pebt_bytes){ recording->id, sizeof(recording->id) }).text);
	print_line("Source", recording->source);
	print_line("Tool", recording->tool);
	print_line("Recovered",
		   recording->flags & PEBT_RECORDING_RECOVERED ? "from a damaged trace" : NULL);
	print_line("Redacted", recording->flags & PEBT_RECORDING_REDACTED ? "yes" : NULL);
	if (recording->key_id)
		put_format(info_begin_line("Pseudonyms"), "of key %016" PRIx64 "%s\n",
			   recording->key_id,
			   recording->flags & PEBT_RECORDING_REDACTED
				   ? ""
				   : ", but real names or code have been added since");
	print_line("Command", recording->command);
	print_line("Within", recording->within);
	print_line("ISA", recording->isa);
	print_line("Host", recording->host);
	print_line("Kernel", recording->kernel);
	print_times(recording, overview);
	print_line("Ended", recording->ending ? ending_text(recording).text : NULL);
	if (overview->pids.count)
		put_format(info_begin_line("Processes"), "%" PRIu32 " with samples\n",
			   overview->pids.count);
	info_print_cpu(recording->cpu);
	print_hardware(recording->cpu);
	for (size_t i = 0; i < recording->event_count; i++)
		print_event(recording->events[i], totals_of_event(overview, i));
	for (size_t i = 0; i < recording->omission_count; i++) {
		put_shown(info_begin_line("Not kept"), recording->omissions[i]->what
							       ? recording->omissions[i]->what
							       : "unnamed");
		put_format(results(), ": %" PRIu64 "\n", recording->omissions[i]->count);
	}
}

static void print_number(const char *label, uint64_t value)
{
	put_grouped(info_begin_line(label), value);
	put_plain(results(), "\n");
}

static void put_embedded(struct buffer *out, struct embed_totals totals)
{
	if (!totals.functions) {
		put_plain(out, "nothing of its binaries");
		return;
	}
	put_format(out, "the %s of ", embed_totals_text(totals));
	put_count(out, totals.functions, "function", "functions");
	if (totals.code_bytes) {
		put_plain(out, ", with ");
		put_count(out, totals.code_bytes, "byte of code", "bytes of code");
	}
}

static void print_contents(const struct contents *contents)
{
	struct embed_totals totals = { 0 };

	embed_totals_add(&totals, contents);
	if (!totals.functions)
		return;
	put_plain(results(), "      carries ");
	put_embedded(results(), totals);
	put_plain(results(),
		  contents->file_hash ? "; unverified, known by a hash of its file\n" : "\n");
}

static void print_objects(const struct overview *overview, const struct catalog *catalog)
{
	const char *heading = "\nObjects with samples\n";

	for (uint32_t number = 1; number < overview->sampled_objects.count; number++) {
		const struct pebt_object *object = catalog_object(catalog, number);

		if (!overview->sampled_objects.items[number])
			continue;
		put_format(results(), "%s  %-40s  ", heading,
			   object->build_id.size ? build_id_text(object->build_id).text
						 : "no build-id");
		put_shown(results(), object->path);
		put_plain(results(), "\n");
		print_contents(catalog_contents(catalog, number));
		heading = "";
	}
}

void info_print_text(const struct overview *overview, const struct inputs *inputs)
{
	const struct totals *totals = &overview->totals;

	put_plain(results(), "Trace\n");
	if (inputs->tally.version.major) {
		put_format(info_begin_line("Format"), "%u.%u, ", inputs->tally.version.major,
			   inputs->tally.version.minor);
		put_count(results(), inputs->tally.bytes, "byte\n", "bytes\n");
	}
	print_line("Complete", inputs->damaged ? "no: it was cut short or damaged" : "yes");
	print_number("Samples", totals->samples);
	print_number("Branches", totals->entries);
	print_number("Side-band", totals->sideband);
	print_number("Lost", saturating_add(totals->lost_records, totals->lost_samples));
	if (totals->throttles)
		print_number("Throttled", totals->throttles);
	put_embedded(info_begin_line("Carries"), overview->embedded);
	put_plain(results(), "\n");
	for (uint32_t i = 0; i < overview->recordings.count; i++)
		print_recording(catalog_recording(&inputs->catalog, i),
				&overview->recordings.items[i]);
	print_objects(overview, &inputs->catalog);
}
