/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/contexts.h"

#include "base/huge_pages.h"
#include "base/numbers.h"

/* In place of a function. None has the bit of unbounded code. */
#define BASE (UINT32_C(1) << 31)
#define FOLD (BASE + 1)
#define MERGED (BASE + 2)

enum {
	LEAST_LINKS = 1 << 6,
	MOST_LINKS = 1 << 21,
	KEPT_CONTEXTS = 1 << 18,

	/* Costs are ranked by their top bits. */
	RANK_BITS = 5,
	RANKS = 64 << RANK_BITS,
};

static struct link *search(const struct contexts *contexts, uint32_t parent, uint32_t site,
			   uint32_t function)
{
	struct link *link = contexts_home(contexts, parent, site, function);

	while (link->context &&
	       (link->parent != parent || link->site != site || link->function != function))
		link = &contexts->links[(size_t)(link - contexts->links + 1) & contexts->link_mask];
	return link;
}

static bool resize_links(struct contexts *contexts, uint32_t count)
{
	struct link *old = contexts->links, *links = with_huge_pages(calloc(count, sizeof(*links)));
	uint32_t old_count = contexts->link_count ? contexts->link_mask + 1 : 0;

	if (!links)
		return false;
	contexts->links = links;
	contexts->link_mask = count - 1;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].context)
			*search(contexts, old[i].parent, old[i].site, old[i].function) = old[i];
	free(old);
	return true;
}

static uint32_t add_link(struct contexts *contexts, struct link link)
{
	if (contexts->link_count > contexts->link_mask / 4 &&
	    !resize_links(contexts, 2 * (contexts->link_mask + 1))) {
		contexts->failed = true;
		return link.context;
	}
	*search(contexts, link.parent, link.site, link.function) = link;
	contexts->link_count++;
	return link.context;
}

static uint32_t add(struct contexts *contexts, struct context context)
{
	if (!array_append(&contexts->all, context)) {
		contexts->failed = true;
		return context.parent;
	}
	return add_link(contexts, (struct link){ .parent = context.parent,
						 .site = context.site,
						 .function = context.function,
						 .context = (uint32_t)contexts->all.count - 1 });
}

static uint32_t find_or_add(struct contexts *contexts, struct context context)
{
	uint32_t known = search(contexts, context.parent, context.site, context.function)->context;

	return known ? known : add(contexts, context);
}

bool contexts_clear(struct contexts *contexts)
{
	static atomic_ullong numberings;

	contexts->numbering = ++numberings;
	contexts->link_count = 0;
	return array_reset(&contexts->all, 1) && resize_links(contexts, LEAST_LINKS);
}

uint32_t contexts_base(struct contexts *contexts, struct base base)
{
	return find_or_add(contexts,
			   (struct context){ .site = base.region << 2 |
						     (uint32_t)base.is_borrowed << 1 | base.is_cut,
					     .function = BASE,
					     .region = base.region & FUNCTION_NUMBER_MASK >> 1,
					     .is_borrowed = base.is_borrowed && base.region,
					     .is_cut = base.is_cut });
}

static struct context callee_of(const struct contexts *contexts, uint32_t parent, uint32_t site,
				uint32_t function)
{
	const struct context *caller = &contexts->all.items[parent];

	return (struct context){ .parent = parent,
				 .site = site,
				 .function = function,
				 .region = caller->region,
				 .is_borrowed = caller->is_borrowed };
}

/* A region that the stack has only borrowed has nothing to do with one that begins on it. */
static void look_for_region(struct contexts *contexts, struct context *context)
{
	uint32_t outer = context->is_borrowed ? 0 : context->region, region;
	const char *name;

	pthread_mutex_lock(&contexts->records->lock);
	name = code_records_function(contexts->records, context->function)->region;
	pthread_mutex_unlock(&contexts->records->lock);
	region = regions_nest(contexts->regions, outer, name);
	context->region = region & FUNCTION_NUMBER_MASK >> 1;
	context->is_borrowed = false;
	context->begins_region = region != outer;
}

static bool is_on_path(const struct contexts *contexts, uint32_t number, uint32_t function)
{
	while (number && contexts->all.items[number].function != function)
		number = contexts->all.items[number].parent;
	return number;
}

/* The context under which a repeat's own repeats go. */
static uint32_t fold_of(struct contexts *contexts, const struct context *repeat)
{
	uint32_t outer = contexts->all.items[repeat->parent].function;

	return outer == FOLD || outer == repeat->function
		       ? repeat->parent
		       : find_or_add(contexts,
				     callee_of(contexts, repeat->parent, repeat->site, FOLD));
}

uint32_t contexts_enter(struct contexts *contexts, uint32_t parent, uint32_t site,
			uint32_t function)
{
	struct link link = *search(contexts, parent, site, function);
	struct context callee;

	if (link.context)
		return link.context;
	link = (struct link){
		.parent = parent, .site = site, .function = function, .context = parent
	};
	callee = callee_of(contexts, parent, site, function);
	if (function & FUNCTION_HAS_REGION)
		look_for_region(contexts, &callee);
	if (callee.begins_region)
		return add(contexts, callee);
	if (!contexts->keeps_callers || (contexts->has_regions && !callee.region))
		return add_link(contexts, link);
	callee.is_repeat = is_on_path(contexts, parent, function);
	if (!callee.is_repeat || !contexts->all.items[parent].is_repeat)
		return add(contexts, callee);
	callee.parent = fold_of(contexts, &contexts->all.items[parent]);
	link.context = find_or_add(contexts, callee);
	return add_link(contexts, link);
}

static uint32_t rank_of(uint64_t cost)
{
	uint32_t shift = (uint32_t)(63 - __builtin_clzll(cost | 1 << RANK_BITS)) - RANK_BITS;

	return (shift << RANK_BITS) + (uint32_t)(cost >> shift);
}

/* Gives each context the rank of its inclusive cost, and returns the least rank that is kept. */
static uint32_t rank_contexts(const struct contexts *contexts, uint64_t *ranks)
{
	uint32_t counts[RANKS] = { 0 }, least = RANKS;

	for (size_t i = contexts->all.count; --i;) {
		const struct context *context = &contexts->all.items[i];

		ranks[i] += context->instructions > 0 ? (uint64_t)context->instructions : 0;
		ranks[context->parent] += ranks[i];
		ranks[i] = rank_of(ranks[i]);
		counts[ranks[i]]++;
	}
	for (uint32_t kept = 0; least && kept + counts[least - 1] <= KEPT_CONTEXTS;)
		kept += counts[--least];
	return least;
}

/* `parent` is what has become of the context's own. */
static uint32_t merge(struct contexts *kept, uint32_t parent, const struct context *light)
{
	const struct context *outer = &kept->all.items[parent];
	uint32_t merged = find_or_add(
		kept,
		(struct context){ .parent = outer->function == MERGED ? outer->parent : parent,
				  .site = light->region,
				  .function = MERGED,
				  .region = light->region });

	kept->all.items[merged].instructions += light->instructions;
	return merged;
}

static void prune(struct contexts *contexts)
{
	struct contexts kept = { .records = contexts->records,
				 .regions = contexts->regions,
				 .has_regions = contexts->has_regions,
				 .keeps_callers = contexts->keeps_callers,
				 .failed = contexts->failed };
	/* First the ranks, and then the new numbers. */
	uint64_t *numbers = calloc(contexts->all.count, sizeof(*numbers));
	uint32_t least;

	if (!numbers || !contexts_clear(&kept)) {
		contexts->failed = true;
		contexts_free(&kept);
		free(numbers);
		return;
	}
	least = rank_contexts(contexts, numbers);
	numbers[0] = 0;
	for (size_t i = 1; i < contexts->all.count; i++) {
		struct context context = contexts->all.items[i];

		context.parent = (uint32_t)numbers[context.parent];
		numbers[i] = context.function != MERGED && (numbers[i] >= least || !context.parent)
				     ? add(&kept, context)
				     : merge(&kept, context.parent, &context);
	}
	free(numbers);
	contexts_free(contexts);
	*contexts = kept;
}

void contexts_bound(struct contexts *contexts)
{
	if (contexts->link_count >= MOST_LINKS && !contexts->failed)
		prune(contexts);
}

static struct counted_context describe(const struct contexts *contexts,
				       const struct context *context, uint32_t depth)
{
	const struct code_address *sites = key_table_keys(&contexts->records->sites);
	const struct context *caller = &contexts->all.items[context->parent];
	struct counted_context counted = {
		.instructions = context->instructions > 0 ? (uint64_t)context->instructions : 0,
		.calls = context->calls,
		.depth = depth,
		.region = context->region,
		.kind = context->function == FOLD                   ? CONTEXT_FOLD
			: context->function == MERGED               ? CONTEXT_MERGED
			: caller->is_cut && !context->begins_region ? CONTEXT_CUT
								    : CONTEXT_FUNCTION,
	};

	if (context->function < BASE)
		counted.entry = code_records_function(contexts->records, context->function)->entry;
	if (depth && context->function != MERGED && context->site != NO_SITE)
		counted.site = sites[context->site];
	return counted;
}

struct relatives {
	uint32_t first_callee, next_sibling;
};

/* In the order of a walk, neighbours share most of their chains, and so compress well. */
void contexts_report(struct contexts *contexts, struct outbox *outbox, struct message message)
{
	ARRAY(struct counted_context) counted = { 0 };
	ARRAY(struct relatives) order = { 0 };
	const struct context *all;
	uint32_t at = 0, depth = 0;

	if (contexts->all.count > 2 * (size_t)KEPT_CONTEXTS)
		prune(contexts);
	all = contexts->all.items;
	if (!array_reset(&order, contexts->all.count) || !array_reserve(&counted, order.count))
		contexts->failed = true;
	for (size_t i = contexts->all.count; !contexts->failed && --i;) {
		order.items[i].next_sibling = order.items[all[i].parent].first_callee;
		order.items[all[i].parent].first_callee = (uint32_t)i;
	}
	pthread_mutex_lock(&contexts->records->lock);
	while (!contexts->failed && (at || order.items[0].first_callee)) {
		uint32_t callee = order.items[at].first_callee;

		if (!callee) {
			at = all[at].parent;
			depth--;
			continue;
		}
		order.items[at].first_callee = order.items[callee].next_sibling;
		at = callee;
		/* The first level has only the bases. */
		if (++depth > 1)
			counted.items[counted.count++] = describe(contexts, &all[at], depth - 2);
	}
	pthread_mutex_unlock(&contexts->records->lock);
	message.kind = MESSAGE_CONTEXTS;
	if (counted.count)
		outbox_put(outbox, message, counted.items, counted.count * sizeof(*counted.items));
	array_free(&counted);
	array_free(&order);
}

void contexts_free(struct contexts *contexts)
{
	array_free(&contexts->all);
	free(contexts->links);
	contexts->links = NULL;
}
