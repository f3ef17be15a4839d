/* SPDX-License-Identifier: MIT */
#include "capture/step/runtime/routes.h"

#include "capture/step/runtime/patches.h"
#include "capture/step/runtime/requests.h"
#include "capture/step/runtime/targets.h"

/*
 * The code may have changed since the route was made, or another thread may have had one like it.
 */
static bool is_wanted(struct parcel *route)
{
	for (uint32_t i = 0; i < route->fragment_count; i++) {
		const struct parcel_fragment *stretch = &parcel_fragments(route)[i];
		const struct fragment *first = tables_find(stretch->facts.pc),
				      *latest = first ? fragment_at(first->latest) : NULL;

		if (!latest || !latest->is_good || latest->facts.id != stretch->original ||
		    latest->facts.checks_itself != stretch->facts.checks_itself ||
		    (!i && first->route))
			return false;
	}
	return tables()->stretch_count + route->fragment_count <= MAX_STRETCHES;
}

static void open_route(const struct fragment *head)
{
	struct fragment *first = tables_find(head->facts.pc);

	first->route = head->head;
	patch_entry(fragment_at(first->latest), head->entry);
	targets_redirect(first);
}

void routes_fetch(struct thread *thread)
{
	struct translation *routes = &mailbox_of(thread)->translation;

	while (routes_are_waiting(thread) && !this_process()->is_leaving &&
	       ask(thread, REQUEST_ROUTES)) {
		for (struct parcel *route = NULL; (route = translation_next(routes, route));) {
			const struct fragment *head =
				is_wanted(route) ? tables_install(route) : NULL;

			if (head)
				open_route(head);
		}
	}
	/* Earlier routes would otherwise reach the new ones only by way of cold code. */
	for (uint32_t number = 1; number <= tables()->fragment_count;
	     number += fragment_at(number)->parcel_fragments)
		if (fragment_at(number)->is_in_route && fragment_at(number)->is_good)
			patch_all_links(fragment_at(number));
}
