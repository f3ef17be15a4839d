/* SPDX-License-Identifier: MIT */
#include "symbols/unwind/cfi.h"

#ifdef HAVE_LIBDW
#include <dwarf.h>
#include <elf.h>
#include <elfutils/libdw.h>

#include "base/compiler.h"

enum {
	MAX_OPERANDS = 8
};

/* For each of i386's register numbers, the one that a frame's state has for it. */
static const uint8_t from_i386[] = { 0, 2, 1, 3, DWARF_SP, DWARF_BP, 4, 5, DWARF_IP };

static unsigned column_count(const struct cfi_rules *rules)
{
	return rules->is_32_bit ? COUNT_OF(from_i386) : DWARF_REGISTER_COUNT;
}

static uint64_t register_in(const struct cfi_rules *rules, uint64_t column)
{
	if (column >= column_count(rules))
		return DWARF_REGISTER_COUNT;
	return rules->is_32_bit ? from_i386[column] : column;
}

/* The machine that runs a DWARF expression. It knows the operations that x86's CFI uses. */
struct evaluation {
	const struct cfi_rules *rules;
	struct frame_state *state;
	uint64_t cfa; /* the canonical frame address: the caller's stack pointer */
	uint64_t operands[MAX_OPERANDS];
	size_t count;
	bool is_value; /* else the result is the address of the value */
};

static bool push(struct evaluation *evaluation, uint64_t value)
{
	if (evaluation->count == MAX_OPERANDS)
		return false;
	evaluation->operands[evaluation->count++] = value;
	return true;
}

static bool push_register(struct evaluation *evaluation, uint64_t number, uint64_t offset)
{
	uint64_t value;

	return frame_state_register(evaluation->state, register_in(evaluation->rules, number),
				    &value) &&
	       push(evaluation, value + offset);
}

static bool combine(unsigned operation, uint64_t *left, uint64_t right)
{
	switch (operation) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right & 63;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

static bool operate(struct evaluation *evaluation, const Dwarf_Op *op)
{
	uint64_t *top = &evaluation->operands[evaluation->count - (evaluation->count > 0)];

	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		return push(evaluation, op->atom - DW_OP_lit0);
	if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		return push(evaluation, op->number);
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return push_register(evaluation, op->atom - DW_OP_breg0, op->number);
	evaluation->is_value |= op->atom == DW_OP_regx || op->atom == DW_OP_stack_value;
	switch (op->atom) {
	case DW_OP_bregx:
		return push_register(evaluation, op->number, op->number2);
	case DW_OP_regx:
		return push_register(evaluation, op->number, 0);
	case DW_OP_call_frame_cfa:
		return push(evaluation, evaluation->cfa);
	case DW_OP_stack_value:
		return true;
	case DW_OP_plus_uconst:
		return evaluation->count && combine(DW_OP_plus, top, op->number);
	case DW_OP_deref:
		return evaluation->count && frame_state_load(evaluation->state, *top, top);
	default:
		return evaluation->count-- >= 2 && combine(op->atom, top - 1, *top);
	}
}

static bool evaluate(struct evaluation *evaluation, const Dwarf_Op *ops, size_t count,
		     uint64_t *result)
{
	for (size_t i = 0; i < count; i++)
		if (!operate(evaluation, &ops[i]))
			return false;
	*result = evaluation->count ? evaluation->operands[evaluation->count - 1] : 0;
	return evaluation->count;
}

/* Sets one of the caller's registers. One with no rule keeps its value, as the ABI has it. */
static void restore(unsigned column, struct evaluation evaluation, struct frame_state *caller)
{
	unsigned number = (unsigned)register_in(evaluation.rules, column);
	Dwarf_Op room[3], *ops;
	uint64_t value;
	size_t count;
	bool is_known;

	if (dwarf_frame_register(evaluation.rules->frame, (int)column, room, &ops, &count) < 0 ||
	    !count)
		return;
	is_known = evaluate(&evaluation, ops, count, &value);
	/* Compilers leave a register's rule in force after an epilogue has popped it. */
	if (is_known && !evaluation.is_value && value < caller->stack_start)
		return;
	if (is_known && (evaluation.is_value || frame_state_load(evaluation.state, value, &value)))
		frame_state_set(caller, number, value);
	else
		frame_state_forget(caller, number);
}

enum step_result cfi_step(const struct cfi_rules *rules, struct frame_state *state)
{
	struct frame_state caller = *state;
	Dwarf_Op *ops;
	uint64_t cfa;
	size_t count;

	if (dwarf_frame_cfa(rules->frame, &ops, &count) < 0 ||
	    !evaluate(&(struct evaluation){ .rules = rules, .state = state }, ops, count, &cfa))
		return STEP_FAILED;
	frame_state_set(&caller, DWARF_SP, cfa);
	frame_state_forget(&caller, DWARF_IP);
	for (unsigned column = 0; column < column_count(rules); column++)
		restore(column, (struct evaluation){ .rules = rules, .state = state, .cfa = cfa },
			&caller);
	if (!(caller.known >> DWARF_IP & 1))
		return STEP_FAILED;
	*state = caller;
	return STEP_TAKEN;
}

static void describe(struct cfi_rules *rules)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	dwarf_frame_info(rules->frame, NULL, NULL, &rules->is_signal_frame);
	rules->is_outermost = dwarf_frame_register(rules->frame, (int)column_count(rules) - 1, room,
						   &ops, &count) == 0 &&
			      !count && ops;
	if (dwarf_frame_cfa(rules->frame, &ops, &count) == 0 && count == 1 &&
	    ops->atom == DW_OP_bregx && register_in(rules, ops->number) < DWARF_REGISTER_COUNT)
		rules->cfa =
			term_plus((struct term){ .kind = TERM_SUM,
						 .base = (uint8_t)register_in(rules, ops->number) },
				  (int64_t)ops->number2);
	rules->uses_frame_pointer =
		rules->cfa.base == DWARF_BP &&
		(size_t)rules->cfa.offset ==
			2 * (rules->is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t));
}

static bool look_up(const struct cfi *cfi, Dwarf_CFI *table, uint64_t address,
		    struct cfi_rules *rules)
{
	if (!table || dwarf_cfi_addrframe(table, address, &rules->frame) != 0)
		return false;
	rules->is_32_bit = cfi->is_32_bit;
	describe(rules);
	return true;
}

bool cfi_find_in_eh_frame(struct cfi *cfi, const struct elf_file *code, uint64_t address,
			  struct cfi_rules *rules)
{
	if (!cfi->is_open)
		cfi->eh_frame = dwarf_getcfi_elf(code->elf);
	cfi->is_open = true;
	return look_up(cfi, cfi->eh_frame, address, rules);
}

bool cfi_open_debug_frame(struct cfi *cfi, const struct elf_file *const *files, size_t count)
{
	cfi->has_tried_debug_frame = true;
	for (size_t i = 0; i < count; i++)
		if (elf_file_section(files[i], ".debug_frame") ||
		    elf_file_section(files[i], ".zdebug_frame"))
			return dwarf_file_open(&cfi->debug, files[i], DWARF_FOR_UNWINDING);
	return true;
}

bool cfi_find_in_debug_frame(struct cfi *cfi, uint64_t address, struct cfi_rules *rules)
{
	return look_up(cfi, dwarf_getcfi(cfi->debug.dwarf), address, rules);
}

void cfi_close(struct cfi *cfi)
{
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_file_close(&cfi->debug);
}

bool cfi_is_available(void)
{
	return true;
}
#else
bool cfi_is_available(void)
{
	return false;
}

bool cfi_find_in_eh_frame(struct cfi *cfi, const struct elf_file *code, uint64_t address,
			  struct cfi_rules *rules)
{
	(void)cfi, (void)code, (void)address, (void)rules;
	return false;
}

bool cfi_open_debug_frame(struct cfi *cfi, const struct elf_file *const *files, size_t count)
{
	(void)files, (void)count;
	cfi->has_tried_debug_frame = true;
	return true;
}

bool cfi_find_in_debug_frame(struct cfi *cfi, uint64_t address, struct cfi_rules *rules)
{
	(void)cfi, (void)address, (void)rules;
	return false;
}

enum step_result cfi_step(const struct cfi_rules *rules, struct frame_state *state)
{
	(void)rules, (void)state;
	return STEP_FAILED;
}

void cfi_close(struct cfi *cfi)
{
	(void)cfi;
}
#endif
