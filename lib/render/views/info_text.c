/* SPDX-License-Identifier: MIT */
#include "render/views/info_text.h"

#include <inttypes.h>
#include <time.h>

#include "model/description.h"
#include "model/events.h"
#include "model/extent.h"
#include "model/object_list.h"
#include "render/views/info_words.h"

struct buffer *info_begin_line(struct buffer *out, const char *label)
{
	put_format(out, "  %-12s", label);
	return out;
}

static void print_line(struct buffer *out, const char *label, const char *text)
{
	if (!text)
		return;
	put_shown(info_begin_line(out, label), text);
	put_plain(out, "\n");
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

void info_print_cpu(struct buffer *out, const struct pebt_cpu *cpu)
{
	print_line(out, "CPU", cpu->brand ? cpu->brand : "unknown");
	if (cpu->vendor) {
		put_shown(info_begin_line(out, ""), cpu->vendor);
		put_format(out, ", family %" PRIu64 ", model %" PRIu64 ", stepping %" PRIu64 "\n",
			   cpu->family.value, cpu->model.value, cpu->stepping.value);
	} else {
		print_line(out, "", cpu->identifier);
	}
	if (cpu->architecture) {
		put_shown(info_begin_line(out, ""), cpu->architecture);
		if (cpu->count.origin)
			put_format(out, ", %" PRIu64 " online", cpu->count.value);
		put_plain(out, "\n");
	}
	for (size_t i = 0; i < cpu->core_type_count; i++) {
		const struct pebt_core_type *type = cpu->core_types[i];

		put_shown(info_begin_line(out, "Core type"), type->name ? type->name : "unnamed");
		put_plain(out, ": CPUs ");
		put_shown(out, type->cpus ? type->cpus : "unknown");
		info_put_fact(out, ", LBR depth", type->lbr_depth);
		put_plain(out, "\n");
	}
}

static void print_hardware(struct buffer *out, const struct pebt_cpu *cpu)
{
	info_begin_line(out, "PEBS");
	info_put_fact(out, "format", cpu->pebs_format);
	if (cpu->pebs_trap.origin)
		put_plain(out, cpu->pebs_trap.value ? ", trap-like" : ", fault-like");
	if (cpu->pebs_groups.origin)
		put_format(out, ", groups 0x%" PRIx64, cpu->pebs_groups.value);
	if (cpu->perf_capabilities.origin)
		put_format(out, ", PERF_CAPABILITIES 0x%" PRIx64, cpu->perf_capabilities.value);
	put_plain(out, "\n");
	info_put_fact(info_begin_line(out, "LBR"), "format", cpu->lbr_format);
	info_put_fact(out, ", depth", cpu->lbr_depth);
	put_plain(out, "\n");
}

static void print_counts(struct buffer *out, const struct pebt_event *event, uint64_t instructions)
{
	put_shown(info_begin_line(out, "Event"), event_label(event));
	if (event_has_only_contexts(event)) {
		put_plain(out, ": software-made counts of calling contexts\n");
		return;
	}
	put_plain(out, ": ");
	put_grouped(out, instructions);
	put_plain(out, event->details & PEBT_BY_THREAD ? " counted, by thread" : " counted");
	put_plain(out, event->details & PEBT_BY_CONTEXT ? ", with callers\n" : "\n");
	put_format(info_begin_line(out, ""),
		   "software-made counts of how often each instruction and range ran%s\n",
		   event_models_prediction(event) ? "; mispredicts are modelled" : "");
}

static void print_model(struct buffer *out, const struct pebt_event *event)
{
	if (event->model) {
		put_plain(out, ", by the model ");
		put_shown(out, event->model);
	}
}

static void print_cost(struct buffer *out, const struct pebt_event *event, uint64_t total)
{
	put_shown(info_begin_line(out, "Cost"), event_label(event));
	put_plain(out, ": ");
	put_grouped(out, total);
	print_model(out, event);
	put_plain(out, "\n");
}

static void print_wait(struct buffer *out, const struct pebt_event *event,
		       struct event_totals totals)
{
	put_shown(info_begin_line(out, "Waits"), event_label(event));
	put_format(out, ": %.3f s in all threads; --event shows it\n",
		   (double)totals.period_sum / NS_PER_SECOND);
}

static void print_event(struct buffer *out, const struct pebt_event *event,
			struct event_totals totals)
{
	bool is_sampled = totals.samples || event->period || event->frequency;

	info_begin_line(out, "Event");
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
	print_model(out, event);
	if (event->precision)
		put_format(out, ", precision %" PRIu32, event->precision);
	if (event->branch_source) {
		put_plain(out, ", ");
		put_count(out, totals.entries, "branch", "branches");
	}
	put_plain(out,
		  event->branch_filter & BRANCH_FILTER_CALL_STACK ? " in call-stack mode\n" : "\n");
	if (event_is_time_shared(event))
		put_format(info_begin_line(out, ""), "it had a counter for only %u%% of the time\n",
			   event_percent_running(event));
	if (event_has_software_branches(event))
		put_format(info_begin_line(out, ""), "software-made branches%s no cycles%s\n",
			   event->branch_source == PEBT_BRANCHES_STEPPED
				   ? ": they follow the sampled IP, and have"
			   : event->branch_source == PEBT_BRANCHES_STACK
				   ? ", sampled by their count, with"
				   : ": every one that was taken, with",
			   event_models_prediction(event) ? "; their mispredicts are modelled"
							  : " or prediction");
}

static void print_times(struct buffer *out, const struct pebt_recording *recording,
			const struct recording_overview *overview)
{
	time_t start = (time_t)(recording->start_time / NS_PER_SECOND);
	char date[64];
	struct tm parts;

	if (recording->start_time && gmtime_r(&start, &parts) &&
	    strftime(date, sizeof(date), "%F %T UTC", &parts))
		print_line(out, "Started", date);
	if (overview->has_times)
		put_format(info_begin_line(out, "Duration"), "%.3f s\n",
			   (double)(overview->last_time - overview->first_time) / NS_PER_SECOND);
}

static void print_omission(struct buffer *out, const struct pebt_omission *omission)
{
	const char *what = omission->what ? omission->what : "unnamed";

	if (strcmp(what, EARLIER_WORK) == 0) {
		print_line(out, "Attached", "to processes that were already running");
	} else if (strcmp(what, FAILED_PROCESSES) == 0) {
		put_count(info_begin_line(out, "Failed"), omission->count, "child process was",
			  "child processes were");
		put_plain(out, " killed, or exited with a status other than 0\n");
	} else {
		put_shown(info_begin_line(out, "Not kept"), what);
		put_format(out, ": %" PRIu64 "\n", omission->count);
	}
}

static const char *name_of_region(const struct pebt_recording *recording, uint32_t number)
{
	const char *name = region_numbered(recording, number)->name;

	return name ? name : "unnamed";
}

static void print_regions(struct buffer *out, const struct pebt_recording *recording)
{
	const uint32_t most = 20;

	for (uint32_t number = 1; number <= min_u64(recording->region_count, most); number++) {
		put_shown(info_begin_line(out, "Region"), name_of_region(recording, number));
		if (region_parent(recording, number)) {
			put_plain(out, " in ");
			put_shown(out, name_of_region(recording, region_parent(recording, number)));
		}
		put_plain(out, ": ");
		put_count(out, region_numbered(recording, number)->entries, "entry\n", "entries\n");
	}
	if (recording->region_count > most)
		put_format(info_begin_line(out, ""),
			   "and %" PRIu32 " more, which `pebt hot --by region` shows\n",
			   recording->region_count - most);
}

static void print_labels(struct buffer *out, const char *heading,
			 const struct pebt_label *const *labels, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		put_shown(info_begin_line(out, i ? "" : heading),
			  labels[i]->key ? labels[i]->key : "");
		put_plain(out, "=");
		put_shown(out, labels[i]->value ? labels[i]->value : "");
		put_plain(out, "\n");
	}
}

static void print_recording(struct buffer *out, const struct pebt_recording *recording,
			    const struct recording_overview *overview)
{
	put_format(out, "\nRecording %s\n", recording_id_text(recording).text);
	print_line(out, "Source", recording->source);
	print_line(out, "Tool", recording->tool);
	print_line(out, "Recovered",
		   recording->flags & PEBT_RECORDING_RECOVERED ? "from a damaged trace" : NULL);
	print_line(out, "Redacted", recording->flags & PEBT_RECORDING_REDACTED ? "yes" : NULL);
	if (recording->key_id)
		put_format(info_begin_line(out, "Pseudonyms"), "of key %016" PRIx64 "%s\n",
			   recording->key_id,
			   recording->flags & PEBT_RECORDING_REDACTED
				   ? ""
				   : ", but real names or code have been added since");
	print_line(out, "Command", recording->command);
	if (recording->commit) {
		put_shown(info_begin_line(out, "Commit"), recording->commit);
		put_plain(out, recording->is_modified ? ", with uncommitted changes\n" : "\n");
	}
	print_labels(out, "Labels", recording->labels, recording->label_count);
	print_labels(out, "Settings", recording->settings, recording->setting_count);
	print_line(out, "Within", recording->within);
	print_line(out, "ISA", recording->isa);
	print_line(out, "Host", recording->host);
	print_line(out, "Kernel", recording->kernel);
	print_times(out, recording, overview);
	print_line(out, "Ended", recording->ending ? ending_text(recording).text : NULL);
	if (overview->pids.count)
		put_format(info_begin_line(out, "Processes"), "%" PRIu32 " with %s\n",
			   overview->pids.count,
			   recording_has_counts(recording) ? "counts" : "samples");
	info_print_cpu(out, recording->cpu);
	print_hardware(out, recording->cpu);
	for (size_t i = 0; i < recording->event_count; i++) {
		if (event_is_cost(recording->events[i]))
			print_cost(out, recording->events[i], totals_of_event(overview, i).total);
		else if (event_is_wait(recording->events[i]))
			print_wait(out, recording->events[i], totals_of_event(overview, i));
		else if (event_is_exact(recording->events[i]))
			print_counts(out, recording->events[i],
				     overview->totals.amount.instructions);
		else
			print_event(out, recording->events[i], totals_of_event(overview, i));
	}
	print_regions(out, recording);
	for (size_t i = 0; i < recording->omission_count; i++)
		print_omission(out, recording->omissions[i]);
}

static void print_number(struct buffer *out, const char *label, uint64_t value)
{
	put_grouped(info_begin_line(out, label), value);
	put_plain(out, "\n");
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

static void print_contents(struct buffer *out, const struct object_overview *carried)
{
	struct embed_totals totals = carried->embedded;

	if (!totals.functions)
		return;
	put_plain(out, "      carries ");
	put_embedded(out, totals);
	put_plain(out, carried->file_hash ? "; unverified, known by a hash of its file\n" : "\n");
}

static void print_objects(struct buffer *out, const struct overview *overview,
			  const struct catalog *catalog)
{
	const char *heading = overview->totals.amount.samples ? "\nObjects with samples\n"
							      : "\nObjects that ran\n";

	for (uint32_t number = 1; number < overview->objects.count; number++) {
		const struct pebt_object *object = catalog_object(catalog, number);

		if (!overview->objects.items[number].has_samples)
			continue;
		put_format(out, "%s  %-40s  ", heading,
			   object->build_id.size ? build_id_text(object->build_id).text
						 : "no build-id");
		put_shown(out, object->path);
		put_plain(out, "\n");
		print_contents(out, &overview->objects.items[number]);
		heading = "";
	}
}

void info_text_show(struct buffer *out, const struct pebt_query *query)
{
	const struct overview *overview = query_overview(query);
	const struct scan_tally *tally = query_tally(query);
	const struct totals *totals = &overview->totals;

	put_plain(out, "Trace\n");
	if (tally->version.major) {
		put_format(info_begin_line(out, "Format"), "%u.%u, ", tally->version.major,
			   tally->version.minor);
		put_count(out, tally->bytes, "byte\n", "bytes\n");
	}
	print_line(out, "Complete",
		   query_is_damaged(query) ? "no: it was cut short or damaged" : "yes");
	if (totals->amount.instructions)
		put_count(info_begin_line(out, "Counted"), totals->amount.instructions,
			  "instruction\n", "instructions\n");
	if (totals->amount.samples || !totals->amount.instructions) {
		print_number(out, "Samples", totals->amount.samples);
		print_number(out, "Branches", totals->entries);
	}
	put_count(info_begin_line(out, "Other"), totals->sideband, "record", "records");
	put_plain(out, " of processes, threads and mappings\n");
	print_number(out, "Lost", saturating_add(totals->lost_records, totals->lost_samples));
	if (totals->throttles)
		print_number(out, "Throttled", totals->throttles);
	put_embedded(info_begin_line(out, "Carries"), overview->embedded);
	put_plain(out, "\n");
	for (uint32_t i = 0; i < overview->recordings.count; i++)
		print_recording(out, catalog_recording(query_catalog(query), i),
				&overview->recordings.items[i]);
	print_objects(out, overview, query_catalog(query));
}
