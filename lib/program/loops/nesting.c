/* SPDX-License-Identifier: MIT */
/*
 * Finds the loops of a flow graph. A loop is a strongly connected component, and those within it
 * are the components that remain without its header. That gives the natural loops where the flow is
 * reducible. Where it is not, as in a threaded interpreter, what remains is the same tangle over
 * again; so only natural loops are sought within it.
 */
#include "program/graphs/components.h"
#include "program/loops/control_flow.h"

struct search_node {
	uint64_t inflow;     /* the weight that enters it from outside its component */
	uint32_t dispatcher; /* for dispatch_of(): a node whose indirect jump leads to it */
};

/* How indirect jumps lead from one node of a component to another. */
enum dispatch {
	DISPATCH_NONE,
	DISPATCH_SWITCH,
	DISPATCH_THREADED, /* several share their targets, as each operation of an interpreter has
			      its own */
};

/* A strongly connected component: a slice of `members`. */
struct component {
	uint32_t first, end;
	uint32_t parent, depth;
};

struct search {
	struct nesting *nesting;
	const struct control_flow *flow;
	ARRAY(struct search_node) nodes;
	struct components components;
	u32_array targets, members, roots;
	ARRAY(struct component) pending;
};

/* NULL if the flow has no edges at all. */
static const struct flow_edge *first_edge(const struct control_flow *flow, size_t node)
{
	return flow->edges.count ? &flow->edges.items[flow->first_edges.items[node]] : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
#define each_edge(edge, flow, node)                                                                \
	for (const struct flow_edge *edge = first_edge(flow, node);                                \
	     (edge) && (edge) != first_edge(flow, (node) + 1); (edge)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool leads_to_itself(const struct control_flow *flow, uint32_t node)
{
	each_edge (edge, flow, node)
		if (edge->to == node)
			return true;
	return false;
}

/* The nodes of one component share a number, and later components have higher ones. */
static uint32_t region_of(const struct search *search, uint32_t node)
{
	return search->components.nodes.items[node].component;
}

/* Finds the components among `roots`, and puts their members at the front of `within`. */
static bool split(struct search *search, struct component within)
{
	struct components *components = &search->components;
	const uint32_t *order = components->order.items;

	components->order.count = 0;
	array_each (root, &search->roots)
		components_search(components, *root);
	memcpy(&search->members.items[within.first], order,
	       components->order.count * sizeof(*order));
	for (size_t first = 0, end; first < components->order.count; first = end) {
		struct component found = within;

		end = components_end(components, first);
		found.first = within.first + (uint32_t)first;
		found.end = within.first + (uint32_t)end;
		if ((end - first > 1 || leads_to_itself(search->flow, order[first])) &&
		    !array_append(&search->pending, found))
			return false;
	}
	return true;
}

/* Counts only for the components that came after the region `last_old`. */
static void add_inflows(const struct search *search, const uint32_t *members, size_t count,
			uint32_t last_old)
{
	struct search_node *nodes = search->nodes.items;

	for (size_t i = 0; i < count; i++)
		each_edge (edge, search->flow, members[i])
			if (edge->seen.weight && region_of(search, edge->to) > last_old &&
			    region_of(search, edge->to) != region_of(search, members[i]))
				nodes[edge->to].inflow =
					saturating_add(nodes[edge->to].inflow, edge->seen.weight);
}

/* Where the flow is reducible, only the first node to be reached can have any inflow. */
static uint32_t choose_header(const struct search *search, struct component component)
{
	const struct search_node *nodes = search->nodes.items;
	const struct component_node *visits = search->components.nodes.items;
	uint32_t best = search->members.items[component.first];

	for (uint32_t i = component.first; i < component.end; i++) {
		uint32_t other = search->members.items[i];

		if (nodes[other].inflow != nodes[best].inflow
			    ? nodes[other].inflow > nodes[best].inflow
			    : visits[other].first_visit < visits[best].first_visit)
			best = other;
	}
	return best;
}

static bool goes_round(const struct search *search, struct component component, uint32_t header)
{
	for (uint32_t i = component.first; i < component.end; i++)
		each_edge (edge, search->flow, search->members.items[i])
			if (edge->to == header && edge->seen.count)
				return true;
	return false;
}

static bool has_executed_node(const struct search *search, struct component component)
{
	for (uint32_t i = component.first; i < component.end; i++)
		if (search->flow->executed.items[search->members.items[i]] != KEY_NONE)
			return true;
	return false;
}

static bool has_several_ways_in(const struct search *search, struct component component)
{
	size_t ways = 0;

	for (uint32_t i = component.first; i < component.end; i++)
		ways += search->nodes.items[search->members.items[i]].inflow != 0;
	return ways > 1;
}

static enum dispatch dispatch_of(const struct search *search, struct component component)
{
	const uint32_t *members = search->members.items;
	struct search_node *nodes = search->nodes.items;
	enum dispatch dispatch = DISPATCH_NONE;

	for (uint32_t i = component.first; i < component.end; i++)
		nodes[members[i]].dispatcher = KEY_NONE;
	for (uint32_t i = component.first; i < component.end; i++) {
		if (search->flow->graph->blocks.items[members[i]].type != BRANCH_INDIRECT_JUMP)
			continue;
		each_edge (edge, search->flow, members[i]) {
			struct search_node *target = &nodes[edge->to];

			if (region_of(search, edge->to) != region_of(search, members[i]))
				continue;
			if (target->dispatcher != KEY_NONE && target->dispatcher != members[i])
				return DISPATCH_THREADED;
			target->dispatcher = members[i];
			dispatch = DISPATCH_SWITCH;
		}
	}
	return dispatch;
}

/* Finds the components that remain without the header or, in a tangle, without any way in. */
static bool split_within(struct search *search, struct component component, uint32_t header,
			 bool cuts_every_way_in)
{
	uint32_t *members = &search->members.items[component.first],
		 region = ++search->components.count;
	size_t count = component.end - component.first, cut = count;

	search->roots.count = 0;
	for (size_t i = 0; i < count; i++)
		if (members[i] != header &&
		    !(cuts_every_way_in && search->nodes.items[members[i]].inflow))
			search->roots.items[search->roots.count++] = members[i];
	/* The search fills `members` from the front, so the cut nodes move to the back. */
	for (size_t i = count; i-- > 0;) {
		struct component_node *node = &search->components.nodes.items[members[i]];

		if (members[i] == header ||
		    (cuts_every_way_in && search->nodes.items[members[i]].inflow)) {
			node->component = region;
			members[--cut] = members[i];
		} else {
			node->visit = 0;
		}
	}
	if (!split(search, component))
		return false;
	add_inflows(search, members, count, region);
	return true;
}

static bool goes_round_any_way_in(const struct search *search, struct component component)
{
	const struct search_node *nodes = search->nodes.items;

	for (uint32_t i = component.first; i < component.end; i++)
		each_edge (edge, search->flow, search->members.items[i])
			if (edge->seen.count && nodes[edge->to].inflow &&
			    region_of(search, edge->to) ==
				    region_of(search, search->members.items[i]))
				return true;
	return false;
}

/* Whether what remains of a loop without its header is no loop of its own. */
static bool is_same_tangle(struct nested_loop outer, struct nested_loop inner,
			   enum dispatch dispatch)
{
	return (outer.is_irreducible && inner.is_irreducible) ||
	       (outer.is_threaded && dispatch != DISPATCH_NONE);
}

static bool take_loop(struct search *search, struct component component)
{
	struct nesting *nesting = search->nesting;
	enum dispatch dispatch = dispatch_of(search, component);
	const struct nested_loop loop = { .header = choose_header(search, component),
					  .parent = component.parent,
					  .is_irreducible = dispatch == DISPATCH_THREADED ||
							    has_several_ways_in(search, component),
					  .is_threaded = dispatch == DISPATCH_THREADED };
	bool is_part_of_parent =
		component.parent != KEY_NONE &&
		is_same_tangle(nesting->loops.items[component.parent], loop, dispatch);

	if (is_part_of_parent) {
		nesting->loops.items[component.parent].is_tangled |=
			goes_round_any_way_in(search, component);
	} else if (goes_round(search, component, loop.header)) {
		if (!array_append(&nesting->loops, loop))
			return false;
		component.parent = (uint32_t)nesting->loops.count - 1;
		nesting->cuts_cycles.items[loop.header] = true;
	}
	for (uint32_t i = component.first; i < component.end; i++) {
		uint32_t node = search->members.items[i];

		nesting->innermost.items[node] = component.parent;
		nesting->cuts_cycles.items[node] |=
			is_part_of_parent && search->nodes.items[node].inflow;
	}
	return ++component.depth == MAX_LOOP_DEPTH ||
	       split_within(search, component, loop.header, is_part_of_parent);
}

static bool find_outermost(struct search *search, const arrival_list *arrivals)
{
	const struct control_flow *flow = search->flow;

	if (!array_append_all(&search->roots, &flow->starts) ||
	    !array_resize(&search->targets, flow->edges.count))
		return false;
	for (size_t edge = 0; edge < flow->edges.count; edge++)
		search->targets.items[edge] = flow->edges.items[edge].to;
	search->components.first_edges = flow->first_edges.items;
	search->components.targets = search->targets.items;
	for (uint32_t node = 0; node < search->nodes.count; node++) {
		search->roots.items[search->roots.count++] = node;
		search->nesting->innermost.items[node] = KEY_NONE;
		if (flow->executed.items[node] != KEY_NONE)
			search->nodes.items[node].inflow =
				arrivals->items[flow->executed.items[node]].calls.weight;
	}
	if (!split(search, (struct component){ .parent = KEY_NONE }))
		return false;
	add_inflows(search, search->members.items, search->members.count, 0);
	return true;
}

bool nesting_find(struct nesting *nesting, const struct control_flow *flow,
		  const arrival_list *arrivals)
{
	struct search search = { .nesting = nesting, .flow = flow };
	size_t nodes = flow->executed.count;
	bool ok = array_reset(&search.nodes, nodes) && array_resize(&search.members, nodes) &&
		  array_reserve(&search.roots, nodes + flow->starts.count) &&
		  components_prepare(&search.components, nodes) &&
		  array_resize(&nesting->innermost, nodes) &&
		  array_reset(&nesting->cuts_cycles, nodes) && find_outermost(&search, arrivals);

	/* Taking the newest first numbers the loops within a loop right after it. */
	for (nesting->loops.count = 0; ok && search.pending.count;) {
		struct component component = search.pending.items[--search.pending.count];

		ok = !has_executed_node(&search, component) || take_loop(&search, component);
	}
	for (uint32_t number = (uint32_t)nesting->loops.count; number-- > 0;) {
		struct nested_loop *loop = &nesting->loops.items[number];

		loop->end = loop->end ? loop->end : number + 1;
		if (loop->parent != KEY_NONE && !nesting->loops.items[loop->parent].end)
			nesting->loops.items[loop->parent].end = loop->end;
	}
	array_free(&search.nodes);
	array_free(&search.members);
	array_free(&search.roots);
	array_free(&search.targets);
	components_free(&search.components);
	array_free(&search.pending);
	return ok;
}

void nesting_free(struct nesting *nesting)
{
	array_free(&nesting->loops);
	array_free(&nesting->innermost);
	array_free(&nesting->cuts_cycles);
}
