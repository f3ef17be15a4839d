/* SPDX-License-Identifier: MIT */
#include "render/views/info_json.h"

#include "model/events.h"
#include "model/extent.h"
#include "model/object_list.h"
#include "render/views/info_words.h"

static void put_fact(struct json *json, const char *key, struct pebt_fact fact)
{
	json_number_if(json, key, fact.origin, fact.value);
}

static void put_word_fact(struct json *json, const char *key, struct pebt_fact fact)
{
	if (fact.origin)
		json_hex(json, key, fact.value);
	else
		json_null(json, key);
}

static void put_format_fact(struct json *json, const char *key, struct pebt_fact fact)
{
	if (fact.origin && unnumbered_format_name(fact.value))
		json_string(json, key, unnumbered_format_name(fact.value));
	else
		put_fact(json, key, fact);
}

static void put_hardware(struct json *json, const struct pebt_cpu *cpu)
{
	put_format_fact(json, "pebs_format", cpu->pebs_format);
	put_word_fact(json, "pebs_groups", cpu->pebs_groups);
	json_string(json, "pebs_style",
		    !cpu->pebs_trap.origin ? NULL
		    : cpu->pebs_trap.value ? "trap"
					   : "fault");
	put_format_fact(json, "lbr_format", cpu->lbr_format);
	put_fact(json, "lbr_depth", cpu->lbr_depth);
	json_open(json, "origins", '{');
	json_string(json, "pebs_format", origin_name(cpu->pebs_format));
	json_string(json, "pebs_groups", origin_name(cpu->pebs_groups));
	json_string(json, "pebs_style", origin_name(cpu->pebs_trap));
	json_string(json, "lbr_format", origin_name(cpu->lbr_format));
	json_string(json, "lbr_depth", origin_name(cpu->lbr_depth));
	json_close(json, '}');
}

void info_put_cpu(struct json *json, const struct pebt_cpu *cpu)
{
	json_open(json, "cpu", '{');
	json_string(json, "architecture", cpu->architecture);
	json_string(json, "vendor", cpu->vendor);
	json_string(json, "brand", cpu->brand);
	json_string(json, "identifier", cpu->identifier);
	put_fact(json, "family", cpu->family);
	put_fact(json, "model", cpu->model);
	put_fact(json, "stepping", cpu->stepping);
	put_fact(json, "count", cpu->count);
	put_word_fact(json, "perf_capabilities", cpu->perf_capabilities);
	put_word_fact(json, "tsc_zero", cpu->tsc_zero);
	put_fact(json, "tsc_mult", cpu->tsc_mult);
	put_fact(json, "tsc_shift", cpu->tsc_shift);
	json_open(json, "core_types", '[');
	for (size_t i = 0; i < cpu->core_type_count; i++) {
		json_open(json, NULL, '{');
		json_string(json, "name", cpu->core_types[i]->name);
		json_string(json, "cpus", cpu->core_types[i]->cpus);
		put_fact(json, "lbr_depth", cpu->core_types[i]->lbr_depth);
		put_word_fact(json, "perf_capabilities", cpu->core_types[i]->perf_capabilities);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
	put_hardware(json, cpu);
}

static void put_event(struct json *json, const struct pebt_event *event, struct event_totals totals)
{
	json_open(json, NULL, '{');
	json_string(json, "name", event->name);
	json_string(json, "core_type", event->core_type);
	json_number_if(json, "type", event->type != PEBT_EVENT_TYPE_UNKNOWN, event->type);
	json_hex(json, "config", event->config);
	json_hex(json, "config1", event->config1);
	json_hex(json, "config2", event->config2);
	json_number_if(json, "period", event->period, event->period);
	json_number_if(json, "frequency", event->frequency, event->frequency);
	json_number(json, "precision", event->precision);
	json_bool(json, "user", event->privilege & PEBT_COUNTS_USER);
	json_bool(json, "kernel", event->privilege & PEBT_COUNTS_KERNEL);
	json_string(json, "branch_source", branch_source_name(event->branch_source));
	json_hex(json, "branch_filter", event->branch_filter);
	json_number_if(json, "group_leader", event->group, event->group - 1);
	json_number(json, "samples", totals.samples);
	json_number(json, "branches", totals.entries);
	json_number_if(json, "total", totals.has_total, totals.total);
	json_number_if(json, "time_enabled", event->time_enabled, event->time_enabled);
	json_number_if(json, "time_running", event->time_enabled, event->time_running);
	json_number_if(json, "period_sum", totals.period_sum || !totals.samples, totals.period_sum);
	if (event->model)
		json_string(json, "model", event->model);
	if (event_models_prediction(event))
		json_bool(json, "modelled_prediction", true);
	json_close(json, '}');
}

static void put_totals(struct json *json, const struct totals *totals)
{
	json_number(json, "samples", totals->samples);
	json_number_if(json, "instructions", totals->amount.instructions,
		       totals->amount.instructions);
	json_number(json, "branches", totals->entries);
	json_number(json, "sideband", totals->sideband);
	json_number(json, "lost", saturating_add(totals->lost_records, totals->lost_samples));
	json_number(json, "throttles", totals->throttles);
}

static void put_labels(struct json *json, const char *name, const struct pebt_label *const *labels,
		       uint32_t count)
{
	json_open(json, name, '[');
	for (uint32_t i = 0; i < count; i++) {
		json_open(json, NULL, '{');
		json_string(json, "key", labels[i]->key);
		json_string(json, "value", labels[i]->value);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void put_recording(struct json *json, const struct pebt_recording *recording,
			  const struct recording_overview *overview)
{
	json_open(json, NULL, '{');
	json_string(json, "id", recording_id_text(recording).text);
	json_string(json, "source", recording->source);
	json_string(json, "tool", recording->tool);
	json_string(json, "command", recording->command);
	json_string(json, "commit", recording->commit);
	json_string(json, "parent_commit", recording->parent_commit);
	json_number_if(json, "commit_time", recording->commit_time, recording->commit_time);
	json_bool(json, "modified", recording->is_modified);
	put_labels(json, "labels", recording->labels, recording->label_count);
	put_labels(json, "settings", recording->settings, recording->setting_count);
	json_string(json, "within", recording->within);
	json_string(json, "isa", recording->isa);
	json_string(json, "host", recording->host);
	json_string(json, "kernel", recording->kernel);
	json_bool(json, "partial", recording->flags & PEBT_RECORDING_PARTIAL);
	json_bool(json, "recovered", recording->flags & PEBT_RECORDING_RECOVERED);
	json_bool(json, "redacted", recording->flags & PEBT_RECORDING_REDACTED);
	put_word_fact(
		json, "key_id",
		(struct pebt_fact){ .value = recording->key_id, .origin = recording->key_id != 0 });
	json_string(json, "ending", ending_name(recording));
	json_number_if(json, "ending_code",
		       recording->ending && recording->ending != PEBT_ENDING_LIMIT,
		       recording->ending_code);
	json_number_if(json, "start_time", recording->start_time, recording->start_time);
	json_number_if(json, "time_origin", recording->time_origin, recording->time_origin);
	json_number_if(json, "first_time", overview->has_times, overview->first_time);
	json_number_if(json, "last_time", overview->has_times, overview->last_time);
	put_totals(json, &overview->totals);
	json_number(json, "processes", overview->pids.count);
	info_put_cpu(json, recording->cpu);
	json_open(json, "events", '[');
	for (size_t i = 0; i < recording->event_count; i++)
		put_event(json, recording->events[i], totals_of_event(overview, i));
	json_close(json, ']');
	json_open(json, "regions", '[');
	for (uint32_t number = 1; number <= recording->region_count; number++) {
		uint32_t parent = region_parent(recording, number);

		json_open(json, NULL, '{');
		json_string(json, "name", region_numbered(recording, number)->name);
		json_number_if(json, "parent", parent, parent - 1);
		json_number(json, "entries", region_numbered(recording, number)->entries);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_open(json, "omitted", '[');
	for (size_t i = 0; i < recording->omission_count; i++) {
		json_open(json, NULL, '{');
		json_string(json, "what", recording->omissions[i]->what);
		json_number(json, "count", recording->omissions[i]->count);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void put_embedded(struct json *json, struct embed_totals totals)
{
	json_open(json, "embedded", '{');
	json_number(json, "functions", totals.functions);
	json_number(json, "lines", totals.lines);
	json_number(json, "code_bytes", totals.code_bytes);
	json_close(json, '}');
}

static void put_object(struct json *json, const struct pebt_object *object,
		       const struct object_overview *carried)
{
	struct embed_totals totals = carried->embedded;

	json_open(json, NULL, '{');
	json_string(json, "path", object->path);
	json_string(json, "build_id",
		    object->build_id.size ? build_id_text(object->build_id).text : NULL);
	put_word_fact(json, "file_hash",
		      (struct pebt_fact){ .value = carried->file_hash,
					  .origin = carried->file_hash != 0 });
	put_embedded(json, totals);
	json_close(json, '}');
}

void info_json_show(struct buffer *out, const struct pebt_query *query)
{
	const struct overview *overview = query_overview(query);
	const struct scan_tally *tally = query_tally(query);
	struct json json = { .out = out };

	json_open(&json, NULL, '{');
	json_key(&json, "format_version");
	if (tally->version.major)
		put_format(json.out, "\"%u.%u\"", tally->version.major, tally->version.minor);
	else
		put_plain(json.out, "null");
	json_bool(&json, "complete", !query_is_damaged(query));
	put_totals(&json, &overview->totals);
	json_number(&json, "chunks", overview->totals.chunks);
	put_embedded(&json, overview->embedded);
	json_open(&json, "recordings", '[');
	for (uint32_t i = 0; i < overview->recordings.count; i++)
		put_recording(&json, catalog_recording(query_catalog(query), i),
			      &overview->recordings.items[i]);
	json_close(&json, ']');
	json_open(&json, "objects", '[');
	for (uint32_t object = 1; object < overview->objects.count; object++)
		if (overview->objects.items[object].has_samples)
			put_object(&json, catalog_object(query_catalog(query), object),
				   &overview->objects.items[object]);
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
}
