/* SPDX-License-Identifier: MIT */
#include "export/gcc/source_profile.h"

#include "symbols/dwarf/debug_info.h"
#include "symbols/names/function_names.h"

enum {
	FIRST_WITH_CALL_TARGETS = 12, /* they crash the one before */
	FIRST_WITH_DISCRIMINATORS = 13,
	/* Its discriminators also tell which copy the code is, and how many trips it does. */
	FIRST_WITH_COPIES = 16,
	BASE_BITS = 8,
	MULTIPLICITY_BITS = 7,
};

/* A stretch of code that ran equally often throughout. */
struct step {
	struct span span;
	uint64_t weight;
};

struct builder {
	struct source_profile *source;
	const struct object_profile *profile;
	struct binary *binary;
	ARRAY(struct step) steps;
	struct weighted_keys copies; /* of a position */
	struct buffer name;

	/* Of the function in hand. */
	const struct symbol *function;
	unsigned gcc_version;
	uint32_t instance;
	struct contents scopes;
	line_row_list rows;
};

/* Where an instruction comes from. */
struct attribution {
	uint32_t position; /* KEY_NONE if it is not known */
	uint64_t copy;     /* a hash that differs between the copies that the compiler made of it */
	uint64_t multiplicity;
};

static uint64_t *weight_of(struct weighted_keys *table, uint32_t number)
{
	return number != KEY_NONE && array_extend(&table->weights, number + 1)
		       ? &table->weights.items[number]
		       : NULL;
}

/* Gives the key's number, or KEY_NONE when memory runs out. */
static uint32_t add_weight(struct weighted_keys *table, const uint64_t *key, size_t width,
			   uint64_t more)
{
	uint32_t number = key_table_add_words(&table->keys, key, width);
	uint64_t *weight = weight_of(table, number);

	if (!weight)
		return KEY_NONE;
	*weight = saturating_add(*weight, more);
	return number;
}

static bool find_steps(struct builder *builder)
{
	sort_list changes = { 0 };
	uint64_t weight = 0;
	bool ok = true;

	array_each (range, &builder->profile->ranges)
		ok = ok &&
		     array_append(&changes, ((struct sort_item){ .key = range->start,
								 .value = range->weight })) &&
		     array_append(&changes, ((struct sort_item){ .key = range->end + 1,
								 .value = 0 - range->weight }));
	ok = ok && sort_items(changes.items, changes.count);
	for (size_t i = 0; ok && i + 1 < changes.count; i++) {
		struct span span = { .address = changes.items[i].key,
				     .size = changes.items[i + 1].key - changes.items[i].key };

		weight += changes.items[i].value;
		if (weight && span.size)
			ok = array_append(&builder->steps,
					  ((struct step){ .span = span, .weight = weight }));
	}
	array_free(&changes);
	return ok;
}

static uint64_t heaviest_in(const struct builder *builder, struct span span)
{
	struct index_range steps = spans_overlapping(&builder->steps, span);
	uint64_t weight = 0;

	for (size_t i = steps.first; builder->steps.items && i < steps.end; i++)
		weight = max_u64(weight, builder->steps.items[i].weight);
	return weight;
}

/* GCC reads the profile before it makes parts and copies such as "parse.isra.0". */
static uint32_t add_name(struct builder *builder, const char *name)
{
	buffer_clear(&builder->name);
	buffer_put(&builder->name, name, symbol_base_length(name));
	buffer_put_string(&builder->name, "");
	return builder->name.failed ? KEY_NONE
				    : string_table_add(&builder->source->names,
						       (const char *)builder->name.data);
}

/* Of a constructor's symbols, only DWARF tells which is the function and which an alias. */
static uint32_t add_function_name(struct builder *builder, const struct symbol *function)
{
	const char *name = dwarf_linkage_name(&builder->binary->units, function->span.address);

	return add_name(builder, name ? name : function->name);
}

static uint32_t locate(const struct builder *builder, uint32_t lines_down, uint32_t discriminator,
		       struct attribution *attribution)
{
	if (builder->gcc_version < FIRST_WITH_DISCRIMINATORS)
		discriminator = 0;
	if (builder->gcc_version >= FIRST_WITH_COPIES) {
		attribution->copy = hash_word(attribution->copy,
					      discriminator >> (BASE_BITS + MULTIPLICITY_BITS));
		attribution->multiplicity =
			max_u64(discriminator >> BASE_BITS & ((1 << MULTIPLICITY_BITS) - 1), 1);
		discriminator &= (1 << BASE_BITS) - 1;
	}
	return lines_down << 16 | (discriminator & UINT16_MAX);
}

static bool attribute(struct builder *builder, const struct line_row *row,
		      struct attribution *attribution)
{
	struct source_profile *source = builder->source;
	const struct scope *scope = contents_scope(&builder->scopes, 0, row->span.address), *inner;
	struct position position = { .instance = builder->instance };

	*attribution = (struct attribution){ .position = KEY_NONE,
					     .copy = builder->function->span.address,
					     .multiplicity = 1 };
	if (!scope)
		return true;
	for (; (inner = contents_scope(&builder->scopes, scope->depth + 1, row->span.address));
	     scope = inner) {
		const struct instance *outer =
			(const struct instance *)key_table_keys(&source->instances.keys) +
			position.instance;
		const struct instance inlined = {
			.parent = position.instance,
			.location = locate(builder, inner->call_line - scope->start_line,
					   inner->call_discriminator, attribution),
			.name = add_name(builder, inner->name)
		};

		/* A part that was split off, and then inlined again, was never called. */
		if (inlined.name == outer->name &&
		    (!inner->call_line || inner->call_line == scope->start_line))
			continue;
		if (!*inner->name)
			return true;
		position.instance = add_weight(&source->instances, KEY_WORDS(&inlined), 0);
		if (inlined.name == KEY_NONE || position.instance == KEY_NONE)
			return false;
	}
	position.location =
		locate(builder, row->line - scope->start_line, row->discriminator, attribution);
	attribution->position = add_weight(&source->positions, KEY_WORDS(&position), 0);
	return attribution->position != KEY_NONE;
}

/* A position ran as often as its busiest instruction, and its copies add up. */
static bool add_row(struct builder *builder, const struct line_row *row)
{
	uint64_t *busiest, *sum, weight;
	struct attribution attribution;

	if (!attribute(builder, row, &attribution))
		return false;
	if (attribution.position == KEY_NONE)
		return true;
	busiest =
		weight_of(&builder->copies,
			  key_table_add_words(
				  &builder->copies.keys,
				  (const uint64_t[]){ attribution.position, attribution.copy }, 2));
	if (!busiest)
		return false;
	weight = max_u64(
		saturating_multiply(heaviest_in(builder, row->span), attribution.multiplicity),
		*busiest);
	sum = &builder->source->positions.weights.items[attribution.position];
	*sum = saturating_add(*sum, weight - *busiest);
	*busiest = weight;
	return true;
}

/* NULL unless the branch goes to the start of a function. */
static const struct symbol *callee_of(const struct builder *builder,
				      const struct profiled_branch *branch)
{
	const struct symbol *callee = contents_symbol(&builder->binary->contents, branch->to);

	return callee && callee->span.address == branch->to && *callee->name ? callee : NULL;
}

static enum branch_type type_of(const struct builder *builder, const struct profiled_branch *branch)
{
	struct symbolized from = symbolize_in(builder->profile->dso, branch->from);

	return symbolized_branch_type(&from, &branch->tally);
}

static bool add_target(struct builder *builder, const struct profiled_branch *branch)
{
	const struct symbol *callee = callee_of(builder, branch);
	const struct line_row *row = callee ? spans_find(&builder->rows, branch->from) : NULL;
	enum branch_type type = row ? type_of(builder, branch) : BRANCH_UNKNOWN;
	struct call_target target;
	struct attribution attribution;

	if (type != BRANCH_INDIRECT_CALL && type != BRANCH_INDIRECT_JUMP)
		return true;
	if (!attribute(builder, row, &attribution))
		return false;
	target = (struct call_target){ .position = attribution.position,
				       .name = add_function_name(builder, callee) };
	return attribution.position == KEY_NONE ||
	       (target.name != KEY_NONE && add_weight(&builder->source->targets, KEY_WORDS(&target),
						      branch->tally.weight) != KEY_NONE);
}

static uint32_t add_top_instance(struct builder *builder, const struct symbol *function,
				 uint64_t entries)
{
	const struct instance instance = { .parent = KEY_NONE,
					   .name = add_function_name(builder, function) };

	return instance.name == KEY_NONE
		       ? KEY_NONE
		       : add_weight(&builder->source->instances, KEY_WORDS(&instance), entries);
}

/* Lines that never ran are added too, so that GCC knows them to be cold. */
static bool add_function(struct builder *builder, const struct symbol *function,
			 size_t *next_branch)
{
	const struct object_profile *profile = builder->profile;
	struct source_profile *source = builder->source;
	bool ok;

	builder->function = function;
	builder->scopes.scopes.count = builder->rows.count = 0;
	source->functions_ran++;
	if (!binary_add_scopes(builder->binary, function->span, &builder->scopes) ||
	    !contents_sort(&builder->scopes))
		return false;
	builder->gcc_version = dwarf_gcc_version(&builder->binary->units, function->span.address);
	if (!builder->gcc_version || !builder->scopes.scopes.count || !*function->name)
		return true;
	source->functions_used++;
	source->gcc_version = (unsigned)max_u64(source->gcc_version, builder->gcc_version);
	builder->instance = add_top_instance(builder, function, 0);
	ok = builder->instance != KEY_NONE &&
	     dwarf_rows_add(&builder->binary->units, function->span, &builder->rows);
	array_each (row, &builder->rows)
		ok = ok && add_row(builder, row);
	if (builder->gcc_version < FIRST_WITH_CALL_TARGETS)
		return ok;
	for (; ok && *next_branch < profile->branches.count &&
	       profile->branches.items[*next_branch].from < span_end(function->span);
	     ++*next_branch)
		ok = add_target(builder, &profile->branches.items[*next_branch]);
	return ok;
}

/* A loop may start at a function's first instruction, and a part is entered by its own function. */
static bool enters(const struct builder *builder, const struct profiled_branch *branch,
		   const struct symbol *callee)
{
	const struct symbol *caller = contents_symbol(&builder->binary->contents, branch->from);
	size_t length = symbol_base_length(callee->name);

	if (caller == callee)
		return branch_type_is_call(type_of(builder, branch));
	return !caller || symbol_base_length(caller->name) != length ||
	       strncmp(caller->name, callee->name, length) != 0;
}

static bool add_entries(struct builder *builder)
{
	struct weighted_keys *instances = &builder->source->instances;

	array_each (branch, &builder->profile->branches) {
		const struct symbol *callee = callee_of(builder, branch);
		struct instance instance = { .parent = KEY_NONE };

		if (!callee || !enters(builder, branch, callee))
			continue;
		instance.name = add_function_name(builder, callee);
		if (instance.name == KEY_NONE)
			return false;
		if (key_table_find(&instances->keys, &instance) != KEY_NONE &&
		    add_weight(instances, KEY_WORDS(&instance), branch->tally.weight) == KEY_NONE)
			return false;
	}
	return true;
}

static void weighted_keys_free(struct weighted_keys *table)
{
	key_table_free(&table->keys);
	array_free(&table->weights);
}

bool source_profile_make(struct source_profile *source, const struct object_profile *profile)
{
	struct builder builder = { .source = source,
				   .profile = profile,
				   .binary = &profile->dso->binary };
	const struct contents *contents = dso_file_contents(profile->dso);
	bool ok = string_table_add(&source->names, "") != KEY_NONE && find_steps(&builder);
	size_t next_branch = 0;

	source->period = profile->stack_period;
	array_each (function, &contents->symbols)
		ok = ok && (!heaviest_in(&builder, function->span) ||
			    add_function(&builder, function, &next_branch));
	ok = ok && add_entries(&builder);
	array_free(&builder.steps);
	weighted_keys_free(&builder.copies);
	buffer_free(&builder.name);
	contents_free(&builder.scopes);
	array_free(&builder.rows);
	return ok;
}

void source_profile_free(struct source_profile *source)
{
	string_table_free(&source->names);
	weighted_keys_free(&source->instances);
	weighted_keys_free(&source->positions);
	weighted_keys_free(&source->targets);
}
