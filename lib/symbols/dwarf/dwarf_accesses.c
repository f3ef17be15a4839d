/* SPDX-License-Identifier: MIT */
/*
 * Finds the field that an instruction touches, from the variable that its base register holds. If
 * none does, it follows the register back through the straight code before the instruction.
 */
#include "symbols/dwarf/debug_info.h"

#include "symbols/dwarf/dwarf_tree.h"

enum {
	MAX_INSTRUCTIONS_BACK = 32,
	MAX_LOADS = 4, /* as in a->b->c->d->e */
};

/* A byte within a typed object. */
struct referent {
	Dwarf_Die type;
	const char *name; /* of the variable that led to it */
	uint64_t offset;
	bool is_indexed;
};

/* A register plus a constant, which is a variable's value or its address. */
struct place {
	uint8_t base;
	uint64_t addend;
	bool is_value;
};

struct tracking {
	const struct access_search *search;
	Dwarf_Die function;
	Dwarf_CFI *frames;
	bool failed;
};

static bool register_of(const Dwarf_Op *op, struct place *place)
{
	place->is_value = op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg15;
	if (place->is_value) {
		place->base = op->atom - DW_OP_reg0;
		place->addend = 0;
	} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg15) {
		place->base = op->atom - DW_OP_breg0;
		place->addend = op->number;
	} else if (op->atom == DW_OP_bregx && op->number < NO_REGISTER) {
		place->base = (uint8_t)op->number;
		place->addend = op->number2;
	} else {
		return false;
	}
	return true;
}

static size_t expression_at(Dwarf_Die *die, unsigned name, uint64_t pc, Dwarf_Op **ops)
{
	Dwarf_Attribute attribute;
	size_t count;

	return dwarf_attr(die, name, &attribute) &&
			       dwarf_getlocation_addr(&attribute, pc, ops, &count, 1) == 1
		       ? count
		       : 0;
}

static bool frame_base_at(struct tracking *tracking, uint64_t pc, struct place *place)
{
	Dwarf_Frame *frame = NULL;
	Dwarf_Op *ops;
	size_t count;
	bool found;

	if (expression_at(&tracking->function, DW_AT_frame_base, pc, &ops) != 1)
		return false;
	if (ops->atom != DW_OP_call_frame_cfa)
		return register_of(ops, place);
	if (!tracking->frames && tracking->search->code->elf)
		tracking->frames = dwarf_getcfi_elf(tracking->search->code->elf);
	found = tracking->frames && dwarf_cfi_addrframe(tracking->frames, pc, &frame) == 0 &&
		dwarf_frame_cfa(frame, &ops, &count) == 0 && count == 1 && register_of(ops, place);
	free(frame);
	return found;
}

static bool place_of(struct tracking *tracking, Dwarf_Die *variable, uint64_t pc,
		     struct place *place)
{
	Dwarf_Op *ops;
	size_t count = expression_at(variable, DW_AT_location, pc, &ops);
	bool is_computed = count == 2 && ops[1].atom == DW_OP_stack_value;

	if (count != 1 && !is_computed)
		return false;
	if (ops->atom == DW_OP_fbreg) {
		if (!frame_base_at(tracking, pc, place))
			return false;
		place->addend += ops->number;
		place->is_value = false;
	} else if (!register_of(ops, place)) {
		return false;
	}
	place->is_value |= is_computed;
	return true;
}

/* Past its end lies another object, unless it ends in a flexible array. */
static bool lies_within(struct referent referent)
{
	struct member member;
	Dwarf_Word size;

	return (dwarf_aggregate_size(&referent.type, &size) == 0 && referent.offset < size) ||
	       dwarf_member_at(referent.type, "", referent.offset, &member);
}

static bool refers_to(Dwarf_Die *variable, bool is_pointer, uint64_t offset,
		      struct referent *referent)
{
	*referent = (struct referent){ .name = dwarf_diename(variable), .offset = offset };
	return dwarf_type_of(variable, &referent->type) &&
	       (!is_pointer || dwarf_pointee_of(referent->type, &referent->type)) &&
	       lies_within(*referent);
}

/* Of the variables that fit, a struct is preferred: a `char *` may point into one. */
static bool find_local(struct tracking *tracking, uint64_t pc, struct memory_operand operand,
		       struct referent *found)
{
	struct die_walk walk = { .path = { tracking->function } };
	bool enters = true, has_found = false;

	for (Dwarf_Die *die; (die = die_walk_on(&walk, enters));) {
		int tag = dwarf_tag(die);
		struct referent referent;
		struct member member;
		struct place place;

		enters = (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
			 dwarf_haspc(die, pc) == 1;
		if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
		    !place_of(tracking, die, pc, &place) || place.base != operand.base ||
		    !refers_to(die, place.is_value, operand.displacement - place.addend, &referent))
			continue;
		*found = referent;
		has_found = true;
		if (dwarf_member_at(referent.type, "", referent.offset, &member))
			break;
	}
	return has_found;
}

static bool find_global(struct tracking *tracking, uint64_t address, struct referent *found)
{
	struct global_die global;

	tracking->failed |= !dwarf_global_before(tracking->search->units, address, &global);
	return global.address && refers_to(&global.die, false, address - global.address, found);
}

/* The operands that were passed on the way back, the first being the instruction's own. */
struct trail {
	struct memory_operand operands[MAX_LOADS + 1];
	size_t last;
};

/* Restates the last operand in terms of the registers before a move. False if it cannot. */
static bool undo(const struct move *move, struct trail *trail)
{
	struct memory_operand *operand = &trail->operands[trail->last];

	if (!(move->changes >> operand->base & 1))
		return true;
	if (move->to != operand->base || move->kind == MOVE_UNKNOWN ||
	    (move->kind == MOVE_LOAD && trail->last == MAX_LOADS))
		return false;
	if (move->kind == MOVE_LOAD) {
		trail->operands[++trail->last] = move->operand;
	} else if (move->kind == MOVE_ADDRESS) {
		operand->base = move->operand.base;
		operand->has_index |= move->operand.has_index;
		operand->displacement += move->operand.displacement;
	} else if (move->kind == MOVE_COPY) {
		operand->base = move->from;
	} else {
		operand->has_index = true;
	}
	return true;
}

/* Either term of a sum may be the pointer. Each bit of `swaps` takes the other for one sum. */
static bool follow_back(struct tracking *tracking, const struct move *move, unsigned swaps,
			struct trail *trail, struct referent *found)
{
	const struct move *first = tracking->search->moves->items, *access = move;

	*trail = (struct trail){ .operands = { move->operand } };
	if (swaps & 1 && (trail->operands->base = move->from) == NO_REGISTER)
		return false;
	for (swaps >>= 1;; move--) {
		struct memory_operand *operand = &trail->operands[trail->last];

		if (operand->base == NO_REGISTER)
			return find_global(tracking, operand->displacement, found);
		if (find_local(tracking, move->span.address, *operand, found))
			return true;
		if (move == first || move->is_joined || access - move == MAX_INSTRUCTIONS_BACK ||
		    !undo(move - 1, trail))
			return false;
		if (move[-1].kind == MOVE_SUM && move[-1].to == operand->base) {
			operand->base = swaps & 1 ? move[-1].from : operand->base;
			swaps >>= 1;
		}
	}
}

/* An index may choose among structs, or within an array in one. Only one reading may fit. */
static bool member_of(struct referent *referent, struct member *member)
{
	uint64_t size;
	Dwarf_Die whole = referent->type;

	size = dwarf_element_of(&referent->type);
	if (size && whole.addr != referent->type.addr)
		referent->offset %= size;
	*member = (struct member){ .type = referent->type };
	return dwarf_member_at(referent->type, referent->name ? referent->name : "",
			       referent->offset, member) &&
	       (!referent->is_indexed || member->is_in_array || !dwarf_has_array(referent->type));
}

static bool follow_forward(const struct trail *trail, struct referent referent,
			   struct member *member)
{
	for (size_t step = trail->last;; step--) {
		bool is_member;

		referent.is_indexed = trail->operands[step].has_index;
		is_member = member_of(&referent, member);
		if (!step)
			return is_member;
		/* A pointer that is no member of anything has no span. */
		if ((!is_member && member->span.size) ||
		    !dwarf_pointee_of(member->type, &referent.type))
			return false;
		referent.offset = trail->operands[step - 1].displacement;
		if (!lies_within(referent))
			return false;
	}
}

bool dwarf_access_add(const struct access_search *search, uint64_t instruction,
		      struct contents *out)
{
	const struct move *move = spans_find(search->moves, instruction);
	struct tracking tracking = { .search = search };
	struct referent referent;
	struct member member;
	struct trail trail;
	struct field field;
	bool found = false;

	if (!move || move->span.address != instruction || !move->has_operand ||
	    move->kind == MOVE_ADDRESS ||
	    !dwarf_function_at(search->units, instruction, &tracking.function, &tracking.failed))
		return !tracking.failed;
	for (unsigned swaps = 0; swaps < 4 && !found; swaps++)
		found = follow_back(&tracking, move, swaps, &trail, &referent) &&
			follow_forward(&trail, referent, &member);
	if (tracking.frames)
		dwarf_cfi_end(tracking.frames);
	if (!found || tracking.failed)
		return !tracking.failed;
	field = (struct field){ .span = move->span,
				.name = arena_string(&out->arena, member.name),
				.offset = member.span.address };
	return field.name && array_append(&out->fields, field);
}
