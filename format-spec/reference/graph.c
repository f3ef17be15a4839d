/* SPDX-License-Identifier: MIT */
#include "graph.h"

#include <stdlib.h>

#include "fail.h"

enum {
	MOST_CYCLES = 0xffff,
	LONG_CYCLES_BYTE = 255
};

struct graph {
	const struct tables *tables;
	struct node *root, *nodes;
	struct arc *arcs;
	size_t node_count, arc_count;
};

static void read_sources(struct graph *graph)
{
	struct table table = table_of(graph->tables, TABLE_NODES);
	size_t slot_count = graph->tables->rows[TABLE_SLOTS];
	const uint64_t *nfsl = integers_below(table, "nfsl", NULL, slot_count + 1);
	const uint64_t *nfst = integers(table, "nfst", NULL);

	for (size_t row = 0; row < table.rows; row++) {
		struct address source = { nfsl[row], nfst[row] };

		if (row > 0 && nfsl[row - 1] == nfsl[row])
			source.displacement += graph->nodes[row - 1].source.displacement;
		graph->nodes[row].source = source;
	}
}

static void read_targets(struct graph *graph)
{
	struct table table = table_of(graph->tables, TABLE_NODES);
	size_t slot_count = graph->tables->rows[TABLE_SLOTS];
	const uint64_t *nanc = integers(table, "nanc", NULL);
	const uint64_t *ntsl = integers_below(table, "ntsl", NULL, slot_count + 2);
	const uint64_t *ngap = integers(table, "ngap", NULL);

	for (size_t row = 0; row < table.rows; row++) {
		struct node *node = &graph->nodes[row];

		node->anchor = checked_index("nanc", row + unzigzag(nanc[row]), table.rows + 1);
		if (ntsl[row] == 0) {
			size_t anchor = checked_index("nanc", node->anchor, table.rows);

			node->target = graph->nodes[anchor].source;
			node->target.displacement -= ngap[row];
		} else {
			node->target = (struct address){ ntsl[row] - 1, ngap[row] };
		}
	}
}

static void check_nodes_distinct(const struct graph *graph)
{
	struct arena scratch = { NULL };
	struct map seen = { NULL };

	for (size_t row = 0; row < graph->node_count; row++) {
		struct node *node = &graph->nodes[row];
		uint64_t slots = node->source.slot << 32 | node->target.slot;
		struct key key = { { node->source.displacement, node->target.displacement,
				     slots } };

		if (map_get(&seen, key))
			fail("node %zu has the source and target of an earlier one", row);
		map_put(&seen, &scratch, key, node);
	}
	arena_clear(&scratch);
}

/* Gives each origin its share of the arcs. */
static void read_degrees(struct graph *graph)
{
	const uint64_t *ndeg = integers(table_of(graph->tables, TABLE_NODES), "ndeg", NULL);
	size_t arcs_left = graph->arc_count;

	/* From the back, since the root comes first and takes what the nodes leave. */
	for (size_t row = graph->node_count; row-- > 0;) {
		if (ndeg[row] > arcs_left)
			fail("ndeg adds up to more than the number of arcs");
		graph->nodes[row].degree = (size_t)ndeg[row];
		arcs_left -= graph->nodes[row].degree;
		graph->nodes[row].arcs = graph->arcs + arcs_left;
	}
	graph->root->degree = arcs_left;
	graph->root->arcs = graph->arcs;
}

static void link_arcs_of(const struct graph *graph, const struct node *origin, const uint64_t *astp)
{
	uint64_t node = origin->anchor;

	for (size_t i = 0; i < origin->degree; i++) {
		struct arc *arc = &origin->arcs[i];

		arc->row = (size_t)(arc - graph->arcs);
		node += i == 0 ? unzigzag(astp[arc->row]) : astp[arc->row];
		arc->node = &graph->nodes[checked_index("astp", node, graph->node_count)];
	}
}

static void link_arcs(const struct graph *graph)
{
	const uint64_t *astp = integers(table_of(graph->tables, TABLE_ARCS), "astp", NULL);

	link_arcs_of(graph, graph->root, astp);
	for (size_t row = 0; row < graph->node_count; row++)
		link_arcs_of(graph, &graph->nodes[row], astp);
}

static void read_styles(const struct graph *graph)
{
	struct table styles = table_of(graph->tables, TABLE_STYLES);
	struct table arcs = table_of(graph->tables, TABLE_ARCS);
	const uint64_t *yflg = integers(styles, "yflg", NULL);
	const uint64_t *ymrk = integers_below(styles, "ymrk", NULL, POWER_OF_2(2));
	const uint64_t *asty = integers_below(arcs, "asty", NULL, styles.rows);
	const uint64_t *amin = integers_below(arcs, "amin", NULL, POWER_OF_2(16));

	for (size_t row = 0; row < styles.rows; row++)
		if ((yflg[row] >> CYCLES_SHIFT) & MOST_CYCLES)
			fail("yflg of style %zu has cycles", row);
	for (size_t row = 0; row < arcs.rows; row++) {
		struct arc *arc = &graph->arcs[row];

		arc->flags = yflg[asty[row]];
		arc->marks = ymrk[asty[row]];
		arc->least_cycles = amin[row];
		if ((amin[row] != 0) != ((arc->marks & MARK_TIMED) != 0))
			fail("amin of arc %zu disagrees with its style", row);
	}
}

static void read_use_counts(const struct graph *graph, size_t entry_count)
{
	const uint64_t *acnt = integers(table_of(graph->tables, TABLE_ARCS), "acnt", NULL);
	struct use *uses = arena_array(graph->tables->arena, entry_count, sizeof(*uses));
	size_t total = 0;

	for (size_t row = 0; row < graph->arc_count; row++) {
		if (acnt[row] >= entry_count - total)
			fail("the arcs have more uses than the samples have entries");
		graph->arcs[row].uses = uses + total;
		graph->arcs[row].use_count = (size_t)acnt[row] + 1;
		total += graph->arcs[row].use_count;
	}
	if (total < entry_count)
		fail("the arcs have fewer uses than the samples have entries");
}

static void read_cycles(const struct graph *graph)
{
	struct cursor cycl = columns_open(&graph->tables->columns, "cycl");
	struct queue long_rows = queue_of(graph->tables, TABLE_LONG_CYCLES);
	const uint64_t *long_cycles = integers_below(table_of(graph->tables, TABLE_LONG_CYCLES),
						     "long", NULL, POWER_OF_2(16));

	for (size_t row = 0; row < graph->arc_count; row++) {
		const struct arc *arc = &graph->arcs[row];

		if (!(arc->marks & MARK_TIMED))
			continue;
		for (size_t use = 0; use < arc->use_count; use++) {
			uint64_t excess = cursor_u8(&cycl);

			if (excess == LONG_CYCLES_BYTE)
				excess += long_cycles[queue_take(&long_rows, 1)];
			if (arc->least_cycles + excess > MOST_CYCLES)
				cursor_fail(&cycl, "the cycles have more than 16 bits");
			arc->uses[use].cycles = (uint16_t)(arc->least_cycles + excess);
		}
	}
	cursor_expect_end(&cycl);
	queue_expect_end(&long_rows);
}

static void check_cycle_sums(const struct graph *graph)
{
	struct cursor column = columns_open(&graph->tables->columns, "acyc");

	/* Unlike in other integer columns, no bytes means "not given" rather than "all 0". */
	if (cursor_left(&column) == 0)
		return;

	const uint64_t *acyc = integers(table_of(graph->tables, TABLE_ARCS), "acyc", NULL);

	for (size_t row = 0; row < graph->arc_count; row++) {
		const struct arc *arc = &graph->arcs[row];
		uint64_t sum = 0;

		for (size_t use = 0; use < arc->use_count; use++)
			sum += arc->uses[use].cycles - arc->least_cycles;
		if (acyc[row] != sum)
			fail("acyc of arc %zu disagrees with the cycles of its uses", row);
	}
}

/* Reads the choices of the arcs that lead to a node whose degree is in the given range. */
static void read_choices(const struct graph *graph, const char *name, unsigned width,
			 size_t least_degree, size_t most_degree)
{
	struct cursor column = columns_open(&graph->tables->columns, name);
	unsigned bits = 0, bits_left = 0;

	for (size_t row = 0; row < graph->arc_count; row++) {
		const struct arc *arc = &graph->arcs[row];

		if (arc->node->degree < least_degree || arc->node->degree > most_degree)
			continue;
		for (size_t use = 0; use < arc->use_count; use++) {
			/* Every width divides 8, so no choice spans two bytes. */
			if (bits_left == 0) {
				bits = cursor_u8(&column);
				bits_left = 8;
			}
			arc->uses[use].choice = (uint8_t)(bits & ((1U << width) - 1));
			bits >>= width;
			bits_left -= width;
		}
	}
	if (bits != 0)
		cursor_fail(&column, "the last byte is not filled with zeros");
	cursor_expect_end(&column);
}

static int compare_by_choice(const void *left, const void *right)
{
	const struct arc *a = left, *b = right;

	if (a->use_count != b->use_count)
		return a->use_count > b->use_count ? -1 : 1;
	return (a->row > b->row) - (a->row < b->row);
}

static void sort_by_choice(const struct node *origin)
{
	qsort(origin->arcs, origin->degree, sizeof(*origin->arcs), compare_by_choice);
}

const struct node *graph_read(const struct tables *tables, size_t entry_count)
{
	struct graph graph = {
		.tables = tables,
		.node_count = tables->rows[TABLE_NODES],
		.arc_count = tables->rows[TABLE_ARCS],
	};

	graph.root = arena_array(tables->arena, 1, sizeof(*graph.root));
	graph.nodes = arena_array(tables->arena, graph.node_count, sizeof(*graph.nodes));
	graph.arcs = arena_array(tables->arena, graph.arc_count, sizeof(*graph.arcs));
	read_sources(&graph);
	read_targets(&graph);
	check_nodes_distinct(&graph);
	read_degrees(&graph);
	link_arcs(&graph);
	read_styles(&graph);
	read_use_counts(&graph, entry_count);
	read_cycles(&graph);
	check_cycle_sums(&graph);
	read_choices(&graph, "cho1", 1, 2, 2);
	read_choices(&graph, "cho2", 2, 3, 4);
	read_choices(&graph, "cho4", 4, 5, 16);
	read_choices(&graph, "cho8", 8, 17, MOST_NARROW_DEGREE);

	/* This comes last, because all of the above needs the arcs in their stored order. */
	sort_by_choice(graph.root);
	for (size_t row = 0; row < graph.node_count; row++)
		sort_by_choice(&graph.nodes[row]);
	return graph.root;
}
