/* SPDX-License-Identifier: MIT */
#include "analysis/loops/nesting.h"

struct search_node {
	uint32_t region;        /* only the nodes of one region are searched together */
	uint32_t visit, lowest; /* Tarjan's; a `visit` of 0 is none, and KEY_NONE is finished */
	uint32_t next_edge;
	uint32_t first_visit; /* in the search from the functions' starts */
	uint64_t inflow;      /* the weight that enters it from outside its component */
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

static bool take_loop(struct search *search, struct component component)
{
	struct nesting *nesting = search->nesting;
	uint32_t header = choose_header(search, component),
		 *members = &search->members.items[component.first];
	size_t count = component.end - component.first;

	if (goes_round(search, component, header)) {
		if (!array_append(
			    &nesting->loops,
			    ((struct nested_loop){ .header = header, .parent = component.parent })))
			return false;
		component.parent = (uint32_t)nesting->loops.count - 1;
	}
	search->roots.count = 0;
	for (size_t i = 0; i < count; i++) {
		nesting->innermost.items[members[i]] = component.parent;
		search->nodes.items[members[i]].visit = members[i] == header ? KEY_NONE : 0;
		if (members[i] != header)
			search->roots.items[search->roots.count++] = members[i];
	}
	if (++component.depth == MAX_LOOP_DEPTH)
		return true;
	search->nodes.items[header].region = ++search->regions;
	members[count - 1] = header;
	if (!split(search, component))
		return false;
	add_inflows(search, members, count, search->nodes.items[header].region);
	return true;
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
		  array_resize(&nesting->innermost, nodes) && find_outermost(&search, arrivals);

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
}
