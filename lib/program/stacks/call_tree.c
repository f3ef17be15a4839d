/* SPDX-License-Identifier: MIT */
#include "program/stacks/call_tree.h"
#include "model/samples.h"

/*
 * Lists the callers in a call chain. The chain starts with the interrupted IP, and the user-space
 * IP follows the kernel's frames. Those two are not return addresses. A context's chain starts with
 * its own function.
 */
static bool list_chain(struct call_tree *tree, const struct pebt_sample *sample, bool kernel_only)
{
	bool is_return_address = sample_is_context(sample), is_first = !is_return_address;

	for (size_t i = sample_is_context(sample); i < sample->frame_count; i++) {
		struct pebt_frame frame = sample->frames[i];

		if (frame.address >= FIRST_CONTEXT_MARKER || !frame.address) {
			is_return_address = false;
			continue;
		}
		if (kernel_only && is_return_address && frame.address < KERNEL_HALF)
			break;
		/* The byte before a return address is in the call, and so on its line. */
		if ((!is_first || (frame.address ^ sample->ip) >= KERNEL_HALF) &&
		    !array_append(&tree->callers,
				  location_of(frame.address - is_return_address, frame.mapping)))
			return false;
		tree->guesses += frame.address == PEBT_CHAIN_GUESS;
		is_first = false;
		is_return_address = true;
	}
	return true;
}

static bool list_callers(struct call_tree *tree, const struct pebt_sample *sample,
			 const struct pebt_recording *recording)
{
	size_t calls = recording->events[sample->event]->branch_filter & BRANCH_FILTER_CALL_STACK
			       ? sample->branch_count
			       : 0,
	       used = 0;
	bool is_cut;

	tree->callers.count = 0;
	if (!list_chain(tree, sample, calls))
		return false;
	for (; used < calls && sample->branches[used].from; used++)
		if (!array_append(&tree->callers, location_of(sample->branches[used].from,
							      sample->branches[used].from_mapping)))
			return false;
	/* A full LBR has lost its oldest calls. */
	is_cut = calls ? used && used == recording->cpu->lbr_depth.value
		       : sample_chain_is_cut(sample);
	tree->cut += is_cut;
	return !is_cut || array_append(&tree->callers, location_of(PEBT_CHAIN_CUT, NULL));
}

static bool is_same_caller(struct known_caller a, struct known_caller b)
{
	return a.site.offset == b.site.offset && location_space(a.site) == location_space(b.site) &&
	       a.event_kind == b.event_kind;
}

uint32_t call_tree_add(struct call_tree *tree, struct sampled_ips *ips,
		       const struct pebt_sample *sample, uint32_t event_kind, uint32_t ip)
{
	const struct pebt_recording *recording =
		catalog_recording(ips->identities->catalog, sample->recording);
	struct call_node node = { 0 };

	if (!list_callers(tree, sample, recording))
		return KEY_NONE;
	tree->with_callers += tree->callers.count > 0;
	for (size_t depth = 0; depth < tree->callers.count; depth++) {
		struct known_caller caller = {
			.site = tree->callers.items[tree->callers.count - 1 - depth],
			.event_kind = event_kind
		};

		if (depth >= tree->known.count ||
		    !is_same_caller(tree->known.items[depth], caller)) {
			node.ip = sampled_ips_add_caller(ips, caller.site, event_kind);
			caller.node =
				node.ip == KEY_NONE ? KEY_NONE : key_table_add(&tree->nodes, &node);
			tree->known.count = depth;
			if (caller.node == KEY_NONE || !array_append(&tree->known, caller))
				return KEY_NONE;
		}
		node.caller = (uint64_t)tree->known.items[depth].node + 1;
	}
	node.ip = ip;
	return key_table_add(&tree->nodes, &node);
}

uint32_t call_tree_add_alone(struct call_tree *tree, uint32_t ip)
{
	const struct call_node node = { .ip = ip };

	return key_table_add(&tree->nodes, &node);
}

void call_tree_free(struct call_tree *tree)
{
	key_table_free(&tree->nodes);
	array_free(&tree->callers);
	array_free(&tree->known);
}
