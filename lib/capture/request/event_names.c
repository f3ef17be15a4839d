/* SPDX-License-Identifier: MIT */
#include "capture/request/event_names.h"

#include <strings.h>

#include "base/error.h"
#include "base/nearest.h"
#include "base/words.h"
#include "capture/request/model_events.h"
#include "model/events.h"

/* DTrace's and Intel's names for generic events, for where libpfm4 does not know the CPU. */
static const char *const synonyms[][2] = {
	{ "inst_retired", "instructions" },
	{ "inst_retired.any", "instructions" },
	{ "cpu_clk_unhalted", "cycles" },
	{ "cpu_clk_unhalted.thread", "cycles" },
	{ "br_inst_retired", "branches" },
	{ "br_misp_retired", "branch-misses" },
	{ "br_inst_retired.all_branches", "branches" },
	{ "br_misp_retired.all_branches", "branch-misses" },
	{ "PAPI_tot_ins", "instructions" },
	{ "PAPI_tot_cyc", "cycles" },
	{ "PAPI_br_ins", "branches" },
	{ "PAPI_br_msp", "branch-misses" },
};

struct lookup {
	const struct pmus *pmus;
	const struct pmu *core;
	struct event_encoding *encoding;
};

static bool is_hybrid(const struct lookup *lookup)
{
	return lookup->pmus->core_count > 1;
}

static void aim_at(const struct lookup *lookup, const struct pmu *pmu)
{
	*lookup->encoding =
		(struct event_encoding){ .type = pmu->type, .pmu = pmu, .is_core = pmu->is_core };
}

/*
 * On a hybrid CPU, a generic event has its PMU's type in bits 32 to 63, and a raw one as its type.
 */
static void aim_at_core(const struct lookup *lookup)
{
	struct event_encoding *encoding = lookup->encoding;

	encoding->is_core = true;
	encoding->pmu = lookup->core;
	if (is_hybrid(lookup) && encoding->type == EVENT_TYPE_RAW)
		encoding->type = lookup->core->type;
	else if (is_hybrid(lookup))
		encoding->config[0] |= (uint64_t)lookup->core->type << 32;
}

/* Finds the names that need neither sysfs nor libpfm4. */
static bool find_built_in(const struct lookup *lookup, const char *name)
{
	const struct generic_event *event = generic_events;
	uint64_t raw = branch_event_code(lookup->core, name);

	while (event->name && strcasecmp(event->name, name) != 0)
		event++;
	if (event->name)
		*lookup->encoding =
			(struct event_encoding){ .type = event->type, .config = { event->config } };
	else if (raw || (*name == 'r' && word_to_hex(word_of(name + 1), &raw)))
		*lookup->encoding =
			(struct event_encoding){ .type = EVENT_TYPE_RAW, .config = { raw } };
	else
		return false;
	if (lookup->encoding->type != EVENT_TYPE_SOFTWARE)
		aim_at_core(lookup);
	return true;
}

/* A term with no value is a flag. */
static int set_term(const struct lookup *lookup, struct word term, struct pebt_error *err)
{
	char key[EVENT_TEXT_SIZE];
	uint64_t value = 1;

	word_copy(word_split(&term, '='), key, sizeof(key));
	if (term.text && !word_to_number(term, &value))
		return error_set(err, PEBT_EINVAL, "%s needs a number, not '%.*s'", key,
				 WORD(term));
	return pmu_set_term(lookup->encoding->pmu, key, value, lookup->encoding, err);
}

/* Gives 1 if the PMU has an event of that name. */
static int find_alias(const struct lookup *lookup, const struct pmu *pmu, const char *name,
		      struct pebt_error *err)
{
	struct buffer storage = { 0 };
	struct word terms = word_of(pmu ? pmu_alias(pmu, name, &storage) : NULL);
	int found = pmu && terms.text, ret = 0;

	if (found && lookup->encoding->pmu != pmu)
		aim_at(lookup, pmu);
	while (terms.text && ret == 0)
		ret = set_term(lookup, word_split(&terms, ','), err);
	buffer_free(&storage);
	return ret < 0 ? ret : found;
}

static bool find_in_pfm(const struct lookup *lookup, struct event_spec *spec)
{
	struct event_encoding *encoding = lookup->encoding;
	uint32_t privilege;

	if (!pfm_encode(spec->name, lookup->core, encoding, &privilege))
		return false;
	spec->privilege |= privilege;
	if (encoding->type == EVENT_TYPE_HARDWARE || encoding->type == EVENT_TYPE_CACHE) {
		aim_at_core(lookup);
		return true;
	}
	for (size_t i = 0; i < lookup->pmus->all.count; i++)
		if (encoding->type != EVENT_TYPE_SOFTWARE &&
		    lookup->pmus->all.items[i].type == encoding->type)
			encoding->pmu = &lookup->pmus->all.items[i];
	encoding->is_core =
		encoding->pmu ? encoding->pmu->is_core : encoding->type == EVENT_TYPE_RAW;
	/* A code that libpfm4 gave for one core type would count something else on another. */
	return !encoding->is_core || encoding->pmu == lookup->core || !is_hybrid(lookup);
}

static int find_by_name(const struct lookup *lookup, struct event_spec *spec,
			struct pebt_error *err)
{
	const struct pmus *pmus = lookup->pmus;
	int found = find_built_in(lookup, spec->name);

	if (!found)
		found = find_alias(lookup, lookup->core, spec->name, err);
	for (size_t i = pmus->core_count; i < pmus->all.count && !found; i++)
		found = find_alias(lookup, &pmus->all.items[i], spec->name, err);
	if (!found)
		found = find_in_pfm(lookup, spec);
	for (size_t i = 0; i < COUNT_OF(synonyms) && !found; i++)
		if (strcasecmp(synonyms[i][0], spec->name) == 0)
			found = find_built_in(lookup, synonyms[i][1]);
	return found;
}

static int apply_terms(const struct lookup *lookup, struct word terms, struct pebt_error *err)
{
	const struct pmu *pmu = lookup->encoding->pmu;
	int ret = 0;

	while (terms.size && ret >= 0) {
		struct word term = word_split(&terms, ',');
		char name[EVENT_TEXT_SIZE];

		word_copy(term, name, sizeof(name));
		ret = lookup->encoding->is_core && find_built_in(lookup, name);
		if (ret == 0)
			ret = find_alias(lookup, pmu, name, err);
		if (ret == 0)
			ret = set_term(lookup, term, err);
	}
	return ret < 0 ? ret : 1;
}

int event_resolve(struct event_spec *spec, const struct pmus *pmus, const struct pmu *core,
		  struct event_encoding *encoding, struct pebt_error *err)
{
	const struct lookup lookup = { .pmus = pmus, .core = core, .encoding = encoding };
	const struct pmu *pmu = strcmp(spec->name, "cpu") == 0 ? core : pmus_find(pmus, spec->name);
	int ret;

	*encoding = (struct event_encoding){ 0 };
	if (pmu && (*spec->terms || (spec->has_slashes && !pmu->is_core))) {
		aim_at(&lookup, pmu);
		ret = !pmu->is_core || pmu == core;
	} else {
		ret = find_by_name(&lookup, spec, err);
	}
	if (ret > 0 && *spec->terms && encoding->is_core &&
	    (encoding->type == EVENT_TYPE_HARDWARE || encoding->type == EVENT_TYPE_CACHE))
		ret = error_set(err, PEBT_EINVAL, "a generic event takes no masks or other terms");
	if (ret > 0)
		ret = apply_terms(&lookup, word_of(spec->terms), err);
	if (ret < 0)
		error_add_context(err, "event '%s'", event_spec_title(spec).text);
	return ret;
}

/* libpfm4 may know the built-in names too, and none should be listed twice. */
static bool list_model_events(const struct pmu *core, name_list *names, struct arena *arena)
{
	size_t kept = names->count;

	if (!pfm_list_events(names, arena))
		return false;
	for (size_t i = kept; i < names->count; i++)
		if (!branch_event_code(core, names->items[i]))
			names->items[kept++] = names->items[i];
	names->count = kept;
	return branch_events_list(core, names);
}

bool events_list_names(const struct pmus *pmus, name_list *names, struct arena *arena)
{
	name_list aliases = { 0 };
	bool ok = true;

	for (const struct generic_event *event = generic_events; ok && event->name; event++)
		if (generic_event_name(event->type, event->config) == event->name)
			ok = array_append(names, event->name);
	for (size_t i = 0; ok && i < pmus->all.count; i++) {
		const struct pmu *pmu = &pmus->all.items[i];

		aliases.count = 0;
		ok = pmu_list_aliases(pmu, &aliases, arena);
		for (size_t j = 0; ok && j < aliases.count; j++)
			ok = array_append(
				names, arena_printf(arena, "%s/%s/", pmu->name, aliases.items[j]));
	}
	array_free(&aliases);
	return ok && list_model_events(pmus_core(pmus, 0), names, arena) && !arena->failed;
}

static int explain_unknown(const struct event_spec *spec, const struct pmus *pmus,
			   struct pebt_error *err)
{
	struct nearest nearest = { .wanted = word_of(spec->name) };
	struct arena arena = { 0 };
	name_list names = { 0 };
	size_t count = events_list_names(pmus, &names, &arena) ? names.count : 0;

	for (size_t i = 0; i < count; i++) {
		struct word alias = word_of(names.items[i]), name = word_split(&alias, '/');

		nearest_offer(&nearest, alias.text ? word_split(&alias, '/') : name);
	}
	error_format(err, PEBT_EINVAL, "there is no event '%s' here%s; `pebt list` shows all%s",
		     event_spec_title(spec).text, nearest_text(&nearest).text,
		     !pmus->core_count    ? " (this machine has no PMU)"
		     : pfm_is_available() ? ""
					  : " (this pebt was built without libpfm4)");
	array_free(&names);
	arena_free(&arena);
	return -PEBT_EINVAL;
}

/* As event_resolve(), but it also fails if an earlier event has the same encoding on that core. */
static int check_on_core(const struct event_spec *specs, size_t index, const struct pmus *pmus,
			 const struct pmu *core, struct pebt_error *err)
{
	struct event_spec spec = specs[index];
	struct event_encoding ours, theirs;
	int found = event_resolve(&spec, pmus, core, &ours, err);

	for (size_t i = 0; i < index && found > 0; i++) {
		struct event_spec other = specs[i];

		if (event_resolve(&other, pmus, core, &theirs, NULL) > 0 &&
		    ours.type == theirs.type && spec.privilege == other.privilege &&
		    memcmp(ours.config, theirs.config, sizeof(ours.config)) == 0)
			return error_set(err, PEBT_EINVAL, "event '%s' is a duplicate of '%s'",
					 event_spec_title(&spec).text,
					 event_spec_title(&other).text);
	}
	return found;
}

int events_check(const struct event_spec *specs, size_t count, const struct pmus *pmus,
		 struct pebt_error *err)
{
	for (size_t i = 0; i < count; i++) {
		bool is_known = specs[i].is_optional;

		for (size_t core = 0; !core || core < pmus->core_count; core++) {
			int ret = check_on_core(specs, i, pmus, pmus_core(pmus, core), err);

			if (ret < 0)
				return ret;
			is_known |= ret;
		}
		if (!is_known)
			return explain_unknown(&specs[i], pmus, err);
	}
	return 0;
}
