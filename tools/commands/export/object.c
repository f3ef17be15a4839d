/* SPDX-License-Identifier: MIT */
/* The exports that describe one object to an optimiser. */
#include <inttypes.h>

#include "cli/console.h"
#include "commands/export/exporting.h"
#include "export/gcc/source_profile.h"
#include "export/object_profile.h"
#include "render/views/view.h"

static const struct pebt_event *event_of(const struct object_profile *profile)
{
	return identities_event(profile->counts->identities, profile->event_kind);
}

static int check_usable(const struct export *export, const struct object_profile *profile,
			struct pebt_error *err)
{
	const struct pebt_event *event = event_of(profile);
	const char *name = query_name(export->query), *path = profile->dso->object->path;

	if (dso_address_kind(profile->dso) != ADDRESS_LINK && !export->has_file_offsets)
		return nothing_to_show(
			err,
			"%s: the link addresses of %s are not known, since the trace does not "
			"carry its segments; give the file with --binary",
			name, path);
	if (profile->ranges.count || (export->kind == EXPORT_AUTOFDO && profile->ips.count))
		return 0;
	if (!event->branch_source)
		return explain_no_branches(export->query, "branches", err);
	return nothing_to_show(
		err, "%s: %s gives no ranges in %s: %s; `--to autofdo` can use sampled IPs alone",
		name, event_label(event), path,
		event_why_no_ranges(event) ? event_why_no_ranges(event)
					   : "none of them can have run");
}

static void note_use(const struct object_profile *profile)
{
	const struct branch_counts *counts = profile->counts;
	bool has_ranges = profile->ranges.count;
	uint64_t used = has_ranges ? profile->used_entries : profile->used_ips, all = 0;
	size_t kinds_taken = 0;

	for (uint32_t kind = 0; kind < counts->kinds.count; kind++)
		kinds_taken += object_profile_takes(profile, kind);
	for (enum artefact artefact = 0; has_ranges && artefact < ARTEFACT_COUNT; artefact++)
		all = saturating_add(all, counts->artefacts[artefact]);
	all = saturating_add(all,
			     branch_table_total(has_ranges ? &counts->branches : &counts->ips));
	note(&console_notes, "used %" PRIu64 " of %" PRIu64 " %s (%.1f%%): those of %s%s in %s%s",
	     used, all, has_ranges ? "branch entries" : "samples",
	     100 * (double)used / (double)max_u64(all, 1), event_label(event_of(profile)),
	     kinds_taken > 1 ? " and its like on the other core types" : "",
	     profile->dso->object->path,
	     counts->kinds.count > kinds_taken ? "; --event chooses another event" : "");
	if (!event_of(profile)->branch_source)
		note(&console_notes, "a profile of branches is more exact; " BRANCHES_HINT);
	note_artefacts(&console_notes, counts->artefacts, "");
	note_range_faults(&console_notes, &profile->range_totals);
}

static void suggest(struct export *export, const struct object_profile *profile)
{
	const char *binary =
		profile->dso->binary.path ? profile->dso->binary.path : profile->dso->object->path;
	const char *pattern = "perf2bolt --aggregate-only --pa -p OUT -o profile.fdata BINARY";

	if (export->kind == EXPORT_LLVM)
		pattern = "llvm-profgen --unsymbolized-profile=OUT --use-offset=0 --binary=BINARY "
			  "--output=profile.prof";
	if (export->kind == EXPORT_GCC)
		pattern = "build it again, with the same flags and -fauto-profile=OUT";
	if (export->kind == EXPORT_AUTOFDO)
		pattern =
			profile->ranges.count
				? "create_llvm_prof --profiler=text --profile=OUT --binary=BINARY "
				  "--out=profile.prof --format=text"
				: "create_llvm_prof --profiler=text --profile=OUT --binary=BINARY "
				  "--out=profile.prof --format=text --use_lbr=false";
	export_suggest(export, pattern, binary);
}

static int export_to_gcc(struct export *export, const struct object_profile *profile,
			 struct pebt_error *err)
{
	const char *name = query_name(export->query), *path = profile->dso->object->path;
	struct source_profile source = { 0 };
	int ret = 0;

	if (!source_profile_make(&source, profile) ||
	    (source.gcc_version && !write_gcov_file(&source, &export->sink)))
		ret = error_no_memory(err);
	else if (!source.functions_ran)
		ret = nothing_to_show(err,
				      "%s: GCC's profile needs the DWARF of %s, which a trace does "
				      "not carry; give the file with --binary",
				      name, path);
	else if (!source.gcc_version)
		ret = nothing_to_show(err,
				      "%s: no code that ran in %s has DWARF from GCC; build it "
				      "with `gcc -g`, or use `--to llvm` for Clang and rustc",
				      name, path);
	else
		note(&console_notes,
		     "the profile is for GCC %u; %zu of the %zu functions that ran have the DWARF "
		     "for it",
		     source.gcc_version, source.functions_used, source.functions_ran);
	source_profile_free(&source);
	return ret;
}

static int write_profile(struct export *export, struct object_profile *profile,
			 struct pebt_error *err)
{
	const struct pebt_query *query = export->query;
	const struct branch_counts *counts = profile->counts;
	int ret;

	if (!branch_table_count(&counts->branches) && !branch_table_count(&counts->ips))
		return explain_no_branches(query, "branches", err);
	if (object_profile_choose(profile, query_selection(query), err) < 0) {
		error_add_context(err, "%s", query_name(query));
		return NOTHING_TO_SHOW;
	}
	ret = object_profile_fill(profile, export->query) ? check_usable(export, profile, err)
							  : error_no_memory(err);
	if (ret != 0)
		return ret;
	if (export->kind == EXPORT_LLVM)
		write_llvm(profile, &export->sink);
	else if (export->kind == EXPORT_AUTOFDO)
		write_autofdo(profile, export->has_file_offsets, &export->sink);
	else if (export->kind == EXPORT_GCC)
		ret = export_to_gcc(export, profile, err);
	else if (!write_bolt(profile, export->has_trace_records, &export->sink))
		ret = error_no_memory(err);
	if (ret != 0)
		return ret;
	note_use(profile);
	if (export->kind == EXPORT_AUTOFDO && !export->has_file_offsets)
		note(&console_notes, "AutoFDO 0.19 reads no DWARF 5, and its profiles crash GCC; "
				     "`--to gcc` and `--to llvm` do without it");
	suggest(export, profile);
	return 0;
}

int export_object(struct export *export, struct pebt_error *err)
{
	static const enum plt_rule plt_rules[] = { [EXPORT_BOLT] = PLT_HAS_NO_RANGES,
						   [EXPORT_LLVM] = PLT_IS_OUTSIDE,
						   [EXPORT_GCC] = PLT_IS_OUTSIDE,
						   [EXPORT_AUTOFDO] = PLT_IS_CODE };
	struct pebt_query *query = export->query;
	struct object_profile profile = { .counts = query_counts(query),
					  .symbolizer = query_symbolizer(query),
					  .plt_rule = plt_rules[export->kind] };
	int ret;

	query_count_branches(
		query, (struct counting_options){ .with_ranges = true,
						  .with_origins = export->kind == EXPORT_BOLT,
						  .with_ips = export->kind == EXPORT_AUTOFDO });
	ret = pebt_query_run(query, err);
	if (ret >= 0)
		ret = write_profile(export, &profile, err);
	object_profile_free(&profile);
	return ret;
}
