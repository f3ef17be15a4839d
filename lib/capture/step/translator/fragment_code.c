/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/fragment_code.h"

#include "base/numbers.h"
#include "capture/step/translator/linking.h"

enum {
	ENTRY_SIZE = 5,
	DESCRIPTOR_SIZE = 32,
	ADDRESS_SIZE_PREFIX = 0x67,
	MODRM_REGISTER_BITS = 0x38,
};

struct emitter {
	struct assembler *as;
	const struct fragment_plan *plan;
	const struct source_instruction *instruction;
	const uint8_t *bytes; /* of that instruction */
	uint64_t next;        /* the address after it */
	struct mark before;   /* the mark at the start of its translation */
	uint32_t point, counter;
	bool is_copying; /* the last mark also covers the next copied bytes */

	/* The places of a restartable sequence. */
	uint32_t descriptor_distance, sequence_start, sequence_end;
	/* Where the last instruction's effect ends, if more code had to follow it. */
	uint32_t effect_end;
};

static struct mark mark_before(const struct assembler *as, uint64_t offset)
{
	return (struct mark){ .kind = MARK_BEFORE,
			      .restart = here(as),
			      .owner = as->fragment,
			      .offset = (uint16_t)offset };
}

static struct mark mark_spill(struct emitter *at, unsigned reg)
{
	struct mark mark = at->before;

	mark.spills = (uint16_t)(1U << reg);
	put_mark(at->as, mark);
	return mark;
}

static bool fits_32_bits(uint64_t value)
{
	return (uint64_t)(int32_t)value == value;
}

/* The distance from the end of an instruction of this length, if it were put here. */
static uint64_t distance_to(const struct emitter *at, uint64_t address, size_t length)
{
	return address - (at->as->region + here(at->as) + length);
}

/* The same instruction, with other bytes from its ModRM byte to the end of its displacement. */
static void put_with_operand(struct emitter *at, uint8_t mode, bool has_sib, uint32_t displacement)
{
	size_t modrm_at = at->instruction->modrm_at, rest_at = modrm_at + 1 + sizeof(displacement);

	put_bytes(at->as, at->bytes, modrm_at);
	PUT(at->as, (uint8_t)((at->bytes[modrm_at] & MODRM_REGISTER_BITS) | mode));
	if (has_sib)
		PUT(at->as, 0x25);
	put_32(at->as, displacement);
	put_bytes(at->as, at->bytes + rest_at, at->instruction->length - rest_at);
}

static void put_sequence_register(struct assembler *as, unsigned reg)
{
	put_gs_operation(as, BITS_32, MOVE_CONSTANT, 0, IN_THREAD(sequence_register));
	put_32(as, reg);
}

static void put_far_relative(struct emitter *at)
{
	const struct source_instruction *instruction = at->instruction;
	bool is_in_sequence = span_holds(at->plan->source->sequence.span, at->next - 1);
	struct mark after;

	if (is_in_sequence) {
		put_gs_operation(at->as, BITS_64, MOVE_TO, instruction->reg,
				 IN_THREAD(sequence_spill));
		put_sequence_register(at->as, instruction->reg);
	}
	put_spill(at->as, instruction->reg);
	mark_spill(at, instruction->reg);
	put_constant(at->as, instruction->reg, instruction->target);
	put_with_operand(at, (uint8_t)(0x80 | instruction->reg % 8), false, 0);
	at->effect_end = here(at->as);
	after = mark_before(at->as, instruction->offset + instruction->length);
	after.spills = (uint16_t)(1U << instruction->reg);
	/* Skip the restore: a signal handler will have reused the slot. */
	after.restart += SPILL_SIZE;
	put_mark(at->as, after);
	put_unspill(at->as, instruction->reg);
	if (is_in_sequence) {
		put_mark(at->as, mark_before(at->as, after.offset));
		put_sequence_register(at->as, RAX);
	}
}

static void put_relative(struct emitter *at)
{
	const struct source_instruction *instruction = at->instruction;
	uint64_t distance = distance_to(at, instruction->target, instruction->length);
	if (fits_32_bits(distance))
		put_with_operand(at, RBP, false, (uint32_t)distance);
	else if (fits_32_bits(instruction->target) && instruction->can_be_absolute)
		put_with_operand(at, RSP, true, (uint32_t)instruction->target);
	else
		put_far_relative(at);
}

/*
 * Pushes the program's own return address. Returns the place of a distance to patch, or
 * 0 if none.
 */
static uint32_t put_return_address(struct emitter *at, struct mark before)
{
	put_call_and_landing(at->as, at->next, before, at->plan->is_unrecorded);
	if (fits_32_bits(at->next)) {
		PUT(at->as, 0x68); /* push */
		put_32(at->as, (uint32_t)at->next);
		return 0;
	}
	PUT(at->as, 0xff, 0x35, 0, 0, 0, 0); /* push [rip + distance] */
	return here(at->as) - 4;
}

static void put_literal(struct emitter *at, uint32_t distance_place)
{
	if (!distance_place)
		return;
	put_no_ops(at->as, (sizeof(at->next) - here(at->as) % sizeof(at->next)) % sizeof(at->next));
	land_distance(at->as, distance_place);
	put_64(at->as, at->next);
}

static void put_link(struct assembler *as, unsigned condition, uint32_t exit)
{
	exit_numbered(as, exit)->link = put_patchable_jump(as, condition, exit_place(exit));
}

static void put_conditional(struct emitter *at, uint32_t exit)
{
	const uint8_t *opcode = at->bytes + at->instruction->opcode_at;
	uint32_t not_taken;

	if (*opcode < 0xe0) {
		put_link(at->as, opcode[*opcode == 0x0f] & 0xfU, exit);
		return;
	}
	/*
	 * LOOP and JRCXZ have only a short form, and LOOP changes RCX whether it is
	 * taken or not.
	 */
	if (at->instruction->has_address_size)
		PUT(at->as, ADDRESS_SIZE_PREFIX);
	PUT(at->as, *opcode, 2);
	put_mark(at->as, mark_before(at->as, at->instruction->offset + at->instruction->length));
	not_taken = put_short_jump(at->as, 0xeb);
	put_mark(at->as, (struct mark){ .kind = MARK_TAKEN, .owner = exit });
	put_link(at->as, ALWAYS, exit);
	land_short_jump(at->as, not_taken);
}

static void put_direct(struct emitter *at)
{
	uint32_t exit = add_exit(at->as, (struct exit){ .kind = EXIT_DIRECT,
							.point = at->point++,
							.target = at->instruction->target });
	uint32_t literal =
		at->instruction->type == BRANCH_CALL ? put_return_address(at, at->before) : 0;

	if (at->instruction->type == BRANCH_CONDITIONAL) {
		put_conditional(at, exit);
		return;
	}
	put_mark(at->as, (struct mark){ .kind = MARK_TAKEN, .owner = exit });
	put_link(at->as, ALWAYS, exit);
	put_literal(at, literal);
}

/* mov rdx, the branch's own operand */
static void put_target_load(struct emitter *at)
{
	const struct source_instruction *instruction = at->instruction;
	const uint8_t *modrm = at->bytes + instruction->modrm_at;

	if (instruction->is_relative)
		put_constant(at->as, RDX, instruction->target);
	if (instruction->has_fs)
		PUT(at->as, 0x64);
	if (instruction->is_relative) {
		PUT(at->as, 0x48, MOVE_FROM, RDX << 3 | RDX);
		return;
	}
	if (instruction->has_address_size)
		PUT(at->as, ADDRESS_SIZE_PREFIX);
	PUT(at->as, (uint8_t)(0x48 | (instruction->rex & 3)), MOVE_FROM,
	    (uint8_t)((*modrm & ~MODRM_REGISTER_BITS) | RDX << 3));
	put_bytes(at->as, modrm + 1, (size_t)(instruction->length - instruction->modrm_at - 1));
}

static int32_t rsp_change_of(const struct source_instruction *branch)
{
	const int32_t word = sizeof(uint64_t);

	return branch->type == BRANCH_RETURN          ? word + (int32_t)branch->target
	       : branch->type == BRANCH_INDIRECT_CALL ? -word
						      : 0;
}

static void put_indirect(struct emitter *at)
{
	uint32_t exit =
		add_exit(at->as, (struct exit){ .kind = EXIT_INDIRECT,
						.point = at->point++,
						.rsp_change = rsp_change_of(at->instruction),
						.target = at->next - at->instruction->length });
	uint32_t literal = 0;
	struct mark spilled;

	put_spill(at->as, RDX);
	spilled = mark_spill(at, RDX);
	if (at->instruction->type != BRANCH_RETURN) {
		put_target_load(at);
	} else if (!at->instruction->target) {
		PUT(at->as, 0x5a); /* pop rdx */
	} else {
		PUT(at->as, 0x48, 0x8b, 0x14, 0x24, 0x48, 0x8d, 0xa4,
		    0x24); /* mov rdx, [rsp]; lea rsp, [rsp + ...] */
		put_32(at->as, (uint32_t)rsp_change_of(at->instruction));
	}
	if (at->instruction->type == BRANCH_INDIRECT_CALL)
		literal = put_return_address(at, spilled);
	if (at->instruction->type == BRANCH_RETURN && !at->instruction->target)
		put_return(at->as, exit, at->plan->is_unrecorded);
	else
		put_target_search(at->as, exit, at->plan->is_unrecorded);
	put_literal(at, literal);
}

/*
 * The runtime makes the call. SYSCALL overwrites RCX, so that is free to use. Arrivals are counted,
 * since some calls never return and no branch would count the range that led to them.
 */
static void put_syscall(struct emitter *at)
{
	struct assembler *as = at->as;
	uint32_t exit = add_exit(as, (struct exit){ .kind = EXIT_SYSCALL,
						    .point = at->point++,
						    .target = at->next - 2 });
	struct mark arrived;
	uint32_t distance;

	if (as->settings->mode == ENGINE_COUNT && !at->plan->is_unrecorded)
		put_quiet_count(as, at->counter++);
	arrived = mark_before(as, at->instruction->offset + at->instruction->length - 2U);
	arrived.kind = MARK_ARRIVED;
	put_mark(as, arrived);
	exit_numbered(as, exit)->counter = here(as);
	put_constant(as, RCX, at->next);
	put_gs_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(syscall_next));
	PUT(as, 0x48, 0x8d, 0x0d, 0, 0, 0, 0); /* lea rcx, [rip + distance] */
	distance = here(as) - 4;
	put_gs_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(syscall_return));
	put_gs_operation(as, BITS_32, MOVE_CONSTANT, 0, IN_THREAD(exit));
	put_32(as, exit);
	put_jump(as, ALWAYS, ENTRY_SYSCALL);
	land_distance(as, distance);
}

static void put_cpuid(struct emitter *at)
{
	uint32_t exit = add_exit(at->as, (struct exit){ .kind = EXIT_CPUID });

	put_jump(at->as, ALWAYS, exit_place(exit));
	exit_numbered(at->as, exit)->link = here(at->as);
}

/*
 * The kernel knows a restartable sequence by its addresses, so the program is given a descriptor of
 * the translated copy.
 */
static void put_descriptor_address(struct emitter *at)
{
	unsigned reg = at->instruction->reg;

	put_sequence_register(at->as, RAX);

	PUT(at->as, reg >= R8 ? 0x4c : 0x48, 0x8d, (uint8_t)(reg % 8 << 3 | RBP), 0, 0, 0,
	    0); /* lea */
	at->descriptor_distance = here(at->as) - 4;
}

static void put_descriptor(struct emitter *at)
{
	const struct sequence *sequence = &at->plan->source->sequence;
	struct assembler *as = at->as;
	uint32_t exit = add_exit(as,
				 (struct exit){ .kind = EXIT_RESTART, .target = sequence->abort }),
		 abort;

	put_32(as, sequence->signature);
	abort = here(as);
	put_mark(as, (struct mark){ .kind = MARK_TAKEN, .owner = exit });
	put_jump(as, ALWAYS, exit_place(exit));
	put_no_ops(as, (DESCRIPTOR_SIZE - here(as) % DESCRIPTOR_SIZE) % DESCRIPTOR_SIZE);
	land_distance(as, at->descriptor_distance);
	put_32(as, 0);
	put_32(as, sequence->flags);
	put_64(as, as->region + at->sequence_start);
	put_64(as, at->sequence_end - at->sequence_start);
	put_64(as, as->region + abort);
}

static void note_sequence_bounds(struct emitter *at, uint64_t pc)
{
	struct span span = at->plan->source->sequence.span;

	if (pc == span.address)
		at->sequence_start = here(at->as);
	if (pc == span_end(span))
		at->sequence_end = at->effect_end ? at->effect_end : here(at->as);
	at->effect_end = 0;
}

static void put_instruction(struct emitter *at)
{
	const struct source_instruction *instruction = at->instruction;
	bool is_copied =
		instruction->operation == OPERATION_COPY ||
		(instruction->operation == OPERATION_CPUID && !at->as->settings->cpuid_leaf_count);

	at->before = mark_before(at->as, instruction->offset);
	at->before.kind = is_copied ? MARK_COPIED : MARK_BEFORE;
	if (!is_copied || !at->is_copying)
		put_mark(at->as, at->before);
	at->is_copying = is_copied;
	if (is_copied)
		put_bytes(at->as, at->bytes, instruction->length);
	else if (instruction->operation == OPERATION_RELATIVE)
		put_relative(at);
	else if (instruction->operation == OPERATION_ADDRESS)
		put_constant(at->as, instruction->reg, instruction->target);
	else if (instruction->operation == OPERATION_SEQUENCE)
		put_descriptor_address(at);
	else if (instruction->operation == OPERATION_SYSCALL)
		put_syscall(at);
	else if (instruction->operation == OPERATION_CPUID)
		put_cpuid(at);
	else if (instruction->type == BRANCH_CONDITIONAL || instruction->type == BRANCH_JUMP ||
		 instruction->type == BRANCH_CALL)
		put_direct(at);
	else
		put_indirect(at);
}

/* Compares these bytes with the memory at RDX plus the offset. */
static void put_comparison(struct assembler *as, uint32_t offset, const uint8_t *bytes, size_t size)
{
	if (size == 8) {
		put_constant(as, RCX, load_le(bytes, size));
		PUT(as, 0x48, COMPARE_FROM, 0x8a);
		put_32(as, offset);
		return;
	}
	if (size == 2)
		PUT(as, 0x66);
	PUT(as, size == 1 ? 0x80 : 0x81, 0xba);
	put_32(as, offset);
	put_bytes(as, bytes, size);
}

/*
 * Nothing tells the runtime of a store to writable code, so each run compares it with
 * what it was.
 */
static void put_self_check(struct assembler *as, const struct source_fragment *source)
{
	uint32_t exit = add_exit(as, (struct exit){ .kind = EXIT_CHANGED });
	struct mark mark = mark_before(as, 0);

	put_spill(as, RDX);
	put_spill_frame(as, mark);
	put_constant(as, RDX, source->pc);
	for (size_t offset = 0, size; offset < source->size; offset += size) {
		/* Use aligned loads: a JVM turns the CPU's alignment check on for a moment. */
		for (size = 8; (source->pc + offset) % size || offset + size > source->size;)
			size /= 2;
		put_comparison(as, (uint32_t)offset, source->bytes + offset, size);
		put_jump(as, CONDITION_UNEQUAL, exit_place(exit));
	}
	put_unspill_frame(as, mark, true);
}

static void put_ending(struct emitter *at)
{
	const struct source_fragment *source = at->plan->source;
	struct exit exit = { .kind = source->refusal ? EXIT_REFUSE : EXIT_CONTINUE,
			     .loss = (uint8_t)source->refusal,
			     .target = source->pc + source->size };

	/* Only counts need to know where the range began. */
	exit.point = at->plan->is_unrecorded                  ? LINEAGE_UNRECORDED
		     : at->as->settings->mode == ENGINE_COUNT ? at->point
							      : LINEAGE_RECORDED;
	put_mark(at->as, mark_before(at->as, source->size));
	put_link(at->as, ALWAYS, add_exit(at->as, exit));
}

void put_fragment(struct assembler *as, const struct fragment_plan *plan)
{
	const struct source_fragment *source = plan->source;
	struct emitter at = {
		.as = as, .plan = plan, .point = plan->first_point, .counter = plan->first_counter
	};

	add_exit(as, (struct exit){ .kind = EXIT_GATE });
	as->out->fragment.entry = here(as);
	put_mark(as, mark_before(as, 0));
	put_no_ops(as, ENTRY_SIZE);
	if (plan->is_function_within) {
		put_jump(as, ALWAYS,
			 exit_place(add_exit(
				 as, (struct exit){ .kind = EXIT_WITHIN, .target = source->pc })));
		return;
	}
	if (plan->checks_itself)
		put_self_check(as, source);
	for (at.instruction = source->instructions;
	     at.instruction < source->instructions + source->count; at.instruction++) {
		at.bytes = source->bytes + at.instruction->offset;
		at.next = source->pc + at.instruction->offset + at.instruction->length;
		note_sequence_bounds(&at, at.next - at.instruction->length);
		put_instruction(&at);
	}
	note_sequence_bounds(&at, source->pc + source->size);
	if (source->goes_on || source->refusal)
		put_ending(&at);
	if (source->sequence.span.size)
		put_descriptor(&at);
}
