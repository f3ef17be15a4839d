/* SPDX-License-Identifier: MIT */
#include "program/loops/nesting.h"

struct search_node {
	uint32_t region;        /* only the nodes of one region are searched together */
	uint32_t visit, lowest; /* Tarjan's; a `visit` of 0 is none, and KEY_NONE is finished */
	uint32_t next_edge;
	uint32_t first_visit; /* in the search from the functions' starts */
	uint64_t inflow;      /* the weight that enters it from outside its component */
	uint32_t dispatcher;  /* for dispatch_of(): a node whose indirect jump leads to it */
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
	u32_array members, roots, path, unassigned;
	ARRAY(struct component) pending;
	uint32_t visits, regions;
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

static void visit(struct search *search, uint32_t number)
{
	struct search_node *node = &search->nodes.items[number];

	node->visit = node->lowest = ++search->visits;
	node->first_visit = node->first_visit ? node->first_visit : node->visit;
	node->next_edge = search->flow->first_edges.items[number];
	search->path.items[search->path.count++] =
		search->unassigned.items[search->unassigned.count++] = number;
}

static bool leads_to_itself(const struct control_flow *flow, uint32_t node)
{
	each_edge (edge, flow, node)
		if (edge->to == node)
			return true;
	return false;
}

/* Moves the component whose root was just finished to `within->first`, and advances that. */
static bool take_component(struct search *search, uint32_t root, struct component *within)
{
	struct component found = *within;
	uint32_t member;

	search->regions++;
	do {
		member = search->members.items[within->first++] =
			search->unassigned.items[--search->unassigned.count];
		search->nodes.items[member].visit = KEY_NONE;
		search->nodes.items[member].region = search->regions;
	} while (member != root);
	found.end = within->first;
	return (found.end - found.first == 1 && !leads_to_itself(search->flow, root)) ||
	       array_append(&search->pending, found);
}

static bool search_from(struct search *search, uint32_t root, uint32_t region,
			struct component *within)
{
	struct search_node *nodes = search->nodes.items;

	if (nodes[root].visit)
		return true;
	visit(search, root);
	while (search->path.count) {
		uint32_t number = search->path.items[search->path.count - 1], lowest;
		struct search_node *node = &nodes[number];

		if (node->next_edge < search->flow->first_edges.items[number + 1]) {
			uint32_t to = search->flow->edges.items[node->next_edge++].to;

			if (nodes[to].region == region && !nodes[to].visit)
				visit(search, to);
			else if (nodes[to].region == region && nodes[to].visit < node->lowest)
				node->lowest = nodes[to].visit;
			continue;
		}
		lowest = node->lowest;
		if (lowest == node->visit && !take_component(search, number, within))
			return false;
		if (--search->path.count &&
		    lowest < nodes[search->path.items[search->path.count - 1]].lowest)
			nodes[search->path.items[search->path.count - 1]].lowest = lowest;
	}
	return true;
}

/* Finds the components among `roots`, which are a whole region. */
static bool split(struct search *search, struct component within)
{
	struct search_node *nodes = search->nodes.items;
	uint32_t region = search->roots.count ? nodes[*search->roots.items].region : 0;

	array_each (root, &search->roots)
		if (!search_from(search, *root, region, &within))
			return false;
	return true;
}

/* Counts only for the components that came after the region `last_old`. */
static void add_inflows(const struct search *search, const uint32_t *members, size_t count,
			uint32_t last_old)
{
	struct search_node *nodes = search->nodes.items;

	for (size_t i = 0; i < count; i++)
		each_edge (edge, search->flow, members[i])
			if (edge->seen.weight && nodes[edge->to].region > last_old &&
			    nodes[edge->to].region != nodes[members[i]].region)
				nodes[edge->to].inflow =
					saturating_add(nodes[edge->to].inflow, edge->seen.weight);
}

/* Where the flow is reducible, only the first node to be reached can have any inflow. */
static uint32_t choose_header(const struct search *search, struct component component)
{
	const struct search_node *nodes = search->nodes.items;
	uint32_t best = search->members.items[component.first];

	for (uint32_t i = component.first; i < component.end; i++) {
		uint32_t other = search->members.items[i];

		if (nodes[other].inflow != nodes[best].inflow
			    ? nodes[other].inflow > nodes[best].inflow
			    : nodes[other].first_visit < nodes[best].first_visit)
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

			if (target->region != nodes[members[i]].region)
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
	uint32_t *members = &search->members.items[component.first], region = ++search->regions;
	size_t count = component.end - component.first, cut = count;

	search->roots.count = 0;
	for (size_t i = 0; i < count; i++)
		if (members[i] != header &&
		    !(cuts_every_way_in && search->nodes.items[members[i]].inflow))
			search->roots.items[search->roots.count++] = members[i];
	/* The search fills `members` from the front, so the cut nodes move to the back. */
	for (size_t i = count; i-- > 0;) {
		struct search_node *node = &search->nodes.items[members[i]];

		node->visit = 0;
		if (members[i] != header && !(cuts_every_way_in && node->inflow))
			continue;
		node->visit = KEY_NONE;
		node->region = region;
		members[--cut] = members[i];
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
			    nodes[edge->to].region == nodes[search->members.items[i]].region)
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

	if (!array_append_all(&search->roots, &flow->starts))
		return false;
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
		  array_reserve(&search.path, nodes) && array_reserve(&search.unassigned, nodes) &&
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
	array_free(&search.path);
	array_free(&search.unassigned);
	array_free(&search.pending);
	return ok;
}

void nesting_free(struct nesting *nesting)
{
	array_free(&nesting->loops);
	array_free(&nesting->innermost);
	array_free(&nesting->cuts_cycles);
}
