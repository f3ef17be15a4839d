/* SPDX-License-Identifier: MIT */
#include "base/error.h"
#include "base/text.h"
#include "export/object_profile.h"

enum {
	OBJECTS_LISTED = 8
};

/* Sums the counts by object or, with `by_event`, sums the chosen object's counts by event kind. */
static void add_counts(const struct branch_table *table, const struct object_profile *profile,
		       bool by_event, struct sort_item *sums)
{
	for (size_t i = 0; i < branch_table_count(table); i++) {
		struct branch branch = branch_table_branch(table, i);
		uint64_t *sum = &sums[by_event ? branch.event_kind : branch.from.object].key;

		if (!branch.from.is_run_time &&
		    (!by_event || branch.from.object == profile->object))
			*sum = saturating_add(*sum, branch_table_tally(table, i).count);
	}
}

/* The objects, or the events that saw the chosen one. The most sampled comes last. */
static bool rank_by_counts(const struct object_profile *profile, bool by_event, sort_list *ranking)
{
	const struct branch_counts *counts = profile->counts;

	if (!array_reset(ranking, by_event ? counts->kinds.count
					   : profile->symbolizer->catalog->objects.count + 1))
		return false;
	for (size_t i = 0; i < ranking->count; i++)
		ranking->items[i].value = i;
	add_counts(&counts->branches, profile, by_event, ranking->items);
	add_counts(&counts->ips, profile, by_event, ranking->items);
	return sort_items(ranking->items, ranking->count);
}

static int refuse(const struct object_profile *profile, const sort_list *ranking,
		  const char *problem, struct pebt_error *err)
{
	struct buffer list = { 0 };
	size_t listed = 0;
	int ret;

	for (size_t i = ranking->count; i-- > 0 && ranking->items[i].key; listed++) {
		const struct pebt_object *object = catalog_object(
			profile->symbolizer->catalog, (uint32_t)ranking->items[i].value);

		if (listed < OBJECTS_LISTED)
			put_format(&list, "%s%s (build-id %.8s)", listed ? ", " : "", object->path,
				   object->build_id.size ? build_id_text(object->build_id).text
							 : "unknown");
	}
	buffer_put_string(&list, listed > OBJECTS_LISTED ? " and more" : "");
	ret = list.failed ? error_no_memory(err)
	      : listed    ? error_set(err, PEBT_EINVAL, "%s; these have samples: %s", problem,
				      (const char *)list.data)
			  : error_set(err, PEBT_EINVAL,
				      "no sample lies in a mapped file, so there is no object to "
					 "describe");
	buffer_free(&list);
	return ret;
}

static int choose_object(struct object_profile *profile, const struct selection *selection,
			 const sort_list *ranking, struct pebt_error *err)
{
	const struct catalog *catalog = profile->symbolizer->catalog;
	bool is_named = selection->criteria[SELECT_OBJECT].has_wanted && !selection->is_inverted;

	for (size_t i = ranking->count; i-- > 0 && ranking->items[i].key;) {
		uint32_t object = (uint32_t)ranking->items[i].value;
		const char *path = catalog_object(catalog, object)->path;

		if (is_named ? selection_on_object(selection, path) != VERDICT_WANTED
			     : !path_is_program(path))
			continue;
		if (!profile->object)
			profile->object = object;
		else if (is_named || !strcmp(path, catalog_object(catalog, profile->object)->path))
			return refuse(
				profile, ranking,
				"a profile describes one build of one object, so choose it with "
				"--object or --recording",
				err);
	}
	return profile->object ? 0
			       : refuse(profile, ranking,
					is_named ? "that object has no samples of its own"
						 : "the main executable has no samples, so choose "
						   "an object with --object",
					err);
}

int object_profile_choose(struct object_profile *profile, const struct selection *selection,
			  struct pebt_error *err)
{
	sort_list ranking = { 0 };
	int ret = rank_by_counts(profile, false, &ranking)
			  ? choose_object(profile, selection, &ranking, err)
			  : error_no_memory(err);

	if (ret == 0 && !rank_by_counts(profile, true, &ranking))
		ret = error_no_memory(err);
	if (ret == 0) {
		profile->event_kind = (uint32_t)ranking.items[ranking.count - 1].value;
		profile->dso = symbolizer_dso(profile->symbolizer,
					      (struct location){ .object = profile->object });
	}
	array_free(&ranking);
	return ret;
}
