/* SPDX-License-Identifier: MIT */
#include "export/callgrind/header.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "export/callgrind/estimate.h"

enum {
	MAX_NAME_LENGTH = 64
};

static const char *label_of(const struct callgrind_profile *profile, uint32_t event_kind)
{
	return event_label(identities_event(query_identities(profile->query), event_kind));
}

/*
 * Gives a name of letters, digits and underscores, which `names` did not have before. NULL when
 * memory runs out.
 */
static const char *add_name(struct string_table *names, const char *label)
{
	char name[MAX_NAME_LENGTH + sizeof("_4294967295")] = "e";
	size_t length = !isalpha((unsigned char)*label);

	for (; *label && length < MAX_NAME_LENGTH; label++)
		name[length++] = isalnum((unsigned char)*label) ? *label : '_';
	for (unsigned copy = 2; string_table_find(names, name) != KEY_NONE; copy++)
		snprintf(name + length, sizeof(name) - length, "_%u", copy);
	return string_table_intern(names, name);
}

static void put_events(struct buffer *out, const struct callgrind_profile *profile)
{
	static const struct {
		const char *name, *meaning;
	} measures[] = {
		[COST_EVENTS] = { .name = NULL, .meaning = "" },
		[COST_EXECUTED] = { .name = "Executed",
				    .meaning = "instructions between the branches of " },
		[COST_MISPREDICTED] = { .name = "Mispredicted",
					.meaning = "mispredicts among the branches of " },
	};
	struct string_table names = { 0 };

	array_each (type, &profile->types) {
		const char *label = label_of(profile, type->event_kind);
		const char *name = measures[type->measure].name;

		name = add_name(&names, name ? name : label);
		out->failed |= !name;
		put_format(out, "event: %s : %s", name ? name : "",
			   measures[type->measure].meaning);
		put_shown(out, label);
		put_plain(out, "\n");
	}
	/* callgrind_annotate ends the header at this line. */
	put_plain(out, "events:");
	array_each (name, &names.strings)
		put_format(out, " %s", *name);
	put_plain(out, "\n");
	string_table_free(&names);
}

static void put_branch_origin(struct buffer *out, const struct pebt_event *event)
{
	put_plain(out, event_has_every_branch(event) ? "desc: Branches: those that "
						     : "desc: Branches: those in the stacks that ");
	put_shown(out, event_label(event));
	put_plain(out, event_has_software_branches(event) ? " recorded; software-made\n"
							  : " recorded\n");
}

void put_callgrind_header(struct buffer *out, const struct callgrind_profile *profile,
			  uint32_t branch_kind)
{
	const struct catalog *catalog = query_catalog(profile->query);
	bool has_chains = false;

	put_plain(out, "# callgrind format\nversion: 1\ncreator: pebt " PACKAGE_VERSION "\n");
	if (catalog->recordings.count == 1 && catalog_recording(catalog, 0)->command) {
		put_plain(out, "cmd: ");
		put_shown(out, catalog_recording(catalog, 0)->command);
		put_plain(out, "\n");
	}
	if (branch_kind != KEY_NONE)
		put_branch_origin(out,
				  identities_event(query_identities(profile->query), branch_kind));
	array_each (type, &profile->types)
		has_chains |= type->has_chains;
	if (has_chains)
		put_plain(out,
			  "desc: Call counts: a call in a chain counts the samples that had it\n");
	if (has_estimated_costs(profile))
		put_plain(out, "desc: Inclusive costs: " ESTIMATE_CAVEAT "\n");
	put_plain(out, "positions: instr line\n");
	put_events(out, profile);
}
