/* SPDX-License-Identifier: MIT */
/* Reads from x86-64 code how its function returns, for code that has no unwind table. */
#include "symbols/unwind/frame_state.h"

#include "symbols/unwind/x86_decoded.h"

struct frame_recipe recipe_of_no_change(void)
{
	struct frame_recipe recipe = { 0 };

	for (unsigned number = 0; number < DWARF_IP; number++)
		recipe.registers[number] =
			(struct term){ .kind = TERM_SUM, .base = (uint8_t)number };
	return recipe;
}

#ifdef HAVE_ZYDIS
enum {
	WORD_SIZE = sizeof(uint64_t),
	MAX_INSTRUCTIONS = 4096,
	MAX_BRANCHES = 512,
	MAX_WAITING = 64,
	MAX_STORES = 12,
};

struct store {
	struct term address, value;
};

/* One way through the code. Its terms are of the registers and the stack as they were at first. */
struct path {
	uint64_t address;
	struct frame_recipe now;
	struct store stores[MAX_STORES];
	size_t store_count;
	unsigned calls;
	bool follows_call;
	struct term stack_at_call; /* the highest stack pointer at any of its calls */
};

struct exploration {
	const struct elf_file *file;
	struct path waiting[MAX_WAITING];
	uint64_t branches[MAX_BRANCHES]; /* those that some path has reached */
	size_t waiting_count, branch_count, instructions;
	struct frame_recipe *recipe;
	bool has_recipe, is_sure;
};

static size_t find_store(const struct path *path, struct term address)
{
	size_t index = 0;

	while (index < path->store_count && (path->stores[index].address.base != address.base ||
					     path->stores[index].address.offset != address.offset))
		index++;
	return index;
}

static struct term load(const struct path *path, struct term address)
{
	size_t index = find_store(path, address);

	return address.kind == TERM_SUM && index < path->store_count ? path->stores[index].value
								     : term_load(address);
}

/* A function saves its caller's registers first, so later stores need no room. */
static void store(struct path *path, struct term address, struct term value)
{
	size_t index = find_store(path, address);

	if (address.kind != TERM_SUM || index == MAX_STORES ||
	    (address.base != DWARF_SP && address.base != DWARF_BP))
		return;
	path->stores[index] = (struct store){ .address = address, .value = value };
	path->store_count += index == path->store_count;
}

static void push(struct path *path, struct term value)
{
	struct term *stack = &path->now.registers[DWARF_SP];

	*stack = term_plus(*stack, -WORD_SIZE);
	store(path, *stack, value);
}

static struct term pop(struct path *path)
{
	struct term *stack = &path->now.registers[DWARF_SP], value = load(path, *stack);

	*stack = term_plus(*stack, WORD_SIZE);
	return value;
}

static struct term address_of(const struct path *path, const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
	    register_number(operand->mem.base) == NO_REGISTER ||
	    operand->mem.index != ZYDIS_REGISTER_NONE)
		return (struct term){ .kind = TERM_UNKNOWN };
	return term_plus(path->now.registers[register_number(operand->mem.base)],
			 operand->mem.disp.value);
}

static struct term value_of(const struct path *path, const ZydisDecodedOperand *operand)
{
	if (pointer_register(operand) != NO_REGISTER)
		return path->now.registers[pointer_register(operand)];
	return load(path, address_of(path, operand));
}

static void forget(struct path *path, unsigned registers)
{
	for (unsigned number = 0; number < DWARF_IP; number++)
		if (registers >> number & 1)
			path->now.registers[number] = (struct term){ .kind = TERM_UNKNOWN };
}

/* False if the operand is not a whole word. */
static bool assign(struct path *path, const ZydisDecodedOperand *operand, struct term value)
{
	if (operand->size != 8 * WORD_SIZE)
		return false;
	if (pointer_register(operand) != NO_REGISTER)
		path->now.registers[pointer_register(operand)] = value;
	else
		store(path, address_of(path, operand), value);
	return true;
}

/* False for an instruction that is not among those that make and leave frames. */
static bool move_words(struct path *path, const struct decoded *decoded)
{
	const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
	struct term *registers = path->now.registers;

	switch (decoded->whole.mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
		push(path, value_of(path, to));
		return true;
	case ZYDIS_MNEMONIC_PUSHFQ:
		push(path, (struct term){ .kind = TERM_UNKNOWN });
		return true;
	case ZYDIS_MNEMONIC_POP:
		return assign(path, to, pop(path));
	case ZYDIS_MNEMONIC_POPFQ:
		pop(path);
		return true;
	case ZYDIS_MNEMONIC_LEAVE:
		registers[DWARF_SP] = registers[DWARF_BP];
		registers[DWARF_BP] = pop(path);
		return true;
	case ZYDIS_MNEMONIC_MOV:
		return assign(path, to, value_of(path, from));
	case ZYDIS_MNEMONIC_LEA:
		return assign(path, to, address_of(path, from));
	case ZYDIS_MNEMONIC_ADD:
		return from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
		       assign(path, to, term_plus(value_of(path, to), from->imm.value.s));
	case ZYDIS_MNEMONIC_SUB:
		return from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
		       assign(path, to, term_plus(value_of(path, to), -from->imm.value.s));
	default:
		return false;
	}
}

static void pass_call(struct path *path)
{
	struct term stack = path->now.registers[DWARF_SP];

	forget(path, CALLER_SAVED);
	path->calls++;
	path->follows_call = true;
	if (stack.kind == TERM_SUM &&
	    (path->stack_at_call.base != stack.base || path->stack_at_call.offset < stack.offset))
		path->stack_at_call = stack;
}

/*
 * After a call that never returns, a path may run on into the next function. It then seems to have
 * made that call with no frame, which little real code does, so any other path is preferred.
 */
static void leave_function(struct exploration *exploration, struct path *path, int64_t arguments)
{
	struct term *registers = path->now.registers, slot = registers[DWARF_SP];
	bool is_sure =
		path->stack_at_call.base != slot.base || path->stack_at_call.offset < slot.offset;

	registers[DWARF_IP] = pop(path);
	registers[DWARF_SP] = term_plus(registers[DWARF_SP], arguments);
	if (registers[DWARF_IP].kind != TERM_LOAD || registers[DWARF_SP].kind != TERM_SUM ||
	    (slot.base == DWARF_SP && slot.offset < 0) ||
	    (!is_sure && (exploration->has_recipe || path->stack_at_call.offset > slot.offset)))
		return;
	forget(path, CALLER_SAVED);
	*exploration->recipe = path->now;
	exploration->has_recipe = true;
	exploration->is_sure = is_sure;
}

static void postpone(struct exploration *exploration, const struct path *path, uint64_t address)
{
	if (exploration->waiting_count == MAX_WAITING)
		return;
	exploration->waiting[exploration->waiting_count] = *path;
	exploration->waiting[exploration->waiting_count++].address = address;
}

static bool is_new_branch(struct exploration *exploration, uint64_t address)
{
	for (size_t i = 0; i < exploration->branch_count; i++)
		if (exploration->branches[i] == address)
			return false;
	if (exploration->branch_count == MAX_BRANCHES)
		return false;
	exploration->branches[exploration->branch_count++] = address;
	return true;
}

static void branch(struct exploration *exploration, struct path *path,
		   const struct decoded *decoded)
{
	const struct instruction *instruction = &decoded->summary;
	uint64_t next = path->address + instruction->length;

	if (instruction->type == BRANCH_RETURN) {
		leave_function(exploration, path, decoded->whole.raw.imm[0].value.s);
	} else if (instruction->type == BRANCH_INDIRECT_JUMP) {
		/* A jump through the GOT is a tail call. Others may be a switch. */
		if (decoded->whole.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
			leave_function(exploration, path, 0);
	} else if (!is_new_branch(exploration, path->address)) {
		return;
	} else if (!branch_type_is_call(instruction->type)) {
		forget(path, written_registers(&decoded->whole, decoded->operands));
		postpone(exploration, path, instruction->target);
		if (instruction->may_fall_through)
			postpone(exploration, path, next);
	} else {
		if (instruction->may_fall_through)
			push(path, (struct term){ .kind = TERM_UNKNOWN });
		else
			pass_call(path);
		postpone(exploration, path, next);
	}
}

/* Runs a path up to its next branch. */
static void advance(struct exploration *exploration, struct path path)
{
	struct decoded decoded;

	while (exploration->instructions++ < MAX_INSTRUCTIONS &&
	       x86_decode(exploration->file, path.address, &decoded)) {
		/* This is how the next function starts, or a handler of exceptions. */
		if (path.follows_call && decoded.whole.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
			return;
		path.follows_call &= decoded.summary.is_nop;
		if (decoded.summary.type)
			branch(exploration, &path, &decoded);
		if (decoded.summary.type || !decoded.summary.may_fall_through)
			return;
		if (!move_words(&path, &decoded))
			forget(&path, written_registers(&decoded.whole, decoded.operands));
		path.address += decoded.summary.length;
	}
}

/* The newest of those that have passed the fewest calls, since any call may fail to return. */
static struct path take_best_path(struct exploration *exploration)
{
	struct path *best = exploration->waiting, path;

	for (size_t i = 1; i < exploration->waiting_count; i++)
		if (exploration->waiting[i].calls <= best->calls)
			best = &exploration->waiting[i];
	path = *best;
	*best = exploration->waiting[--exploration->waiting_count];
	return path;
}

bool x86_find_return(const struct elf_file *file, uint64_t address, bool is_return_address,
		     struct frame_recipe *recipe)
{
	struct exploration exploration = { .file = file, .recipe = recipe };
	struct path first = { .now = recipe_of_no_change(), .stack_at_call.base = NO_REGISTER };

	if (is_return_address)
		pass_call(&first);
	postpone(&exploration, &first, address);
	while (exploration.waiting_count && !exploration.is_sure)
		advance(&exploration, take_best_path(&exploration));
	return exploration.has_recipe;
}
#else
bool x86_find_return(const struct elf_file *file, uint64_t address, bool is_return_address,
		     struct frame_recipe *recipe)
{
	(void)file, (void)address, (void)is_return_address, (void)recipe;
	return false;
}
#endif
