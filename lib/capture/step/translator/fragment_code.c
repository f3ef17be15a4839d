/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/fragment_code.h"

#include "base/numbers.h"
#include "capture/step/translator/linking.h"
#include "capture/step/translator/probes.h"

enum {
	ENTRY_WORD = 8,         /* the bytes that the runtime stores at once to patch an entry */
	NEAR_IN_STACK = 1 << 8, /* the ends of two of Go's stacks may be under 1 KiB apart */
	DESCRIPTOR_SIZE = 32,
	MODRM_REGISTER_BITS = 0x38,
};

struct emitter {
	struct assembler *as;
	const struct fragment_plan *plan;
	const struct source_instruction *instruction;
	const uint8_t *bytes; /* of that instruction */
	uint64_t next;        /* the address after it */
	struct mark before;   /* the mark at the start of its translation */
	uint8_t way;          /* what the next entry of the trail has as its detail */
	bool is_copying;      /* the last mark also covers the next copied bytes */

	/* The places of a restartable sequence. */
	uint32_t descriptor_distance, sequence_start, sequence_end;
	/* Where the last instruction's effect ends, if more code had to follow it. */
	uint32_t effect_end;
};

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
	return address - (at->as->annex + here(at->as) + length);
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
	put_store(as, IN_THREAD(sequence_register), reg);
}

static uint32_t end_of_instruction(const struct emitter *at)
{
	return at->instruction->offset + at->instruction->length;
}

/* The program's R11 stays in memory, except from an instruction that uses it to the next exit. */
static void choose_r11(struct emitter *at, bool own, uint64_t offset)
{
	struct assembler *as = at->as;

	if (as->has_own_r11 == own)
		return;
	put_mark(as, mark_before(as, offset));
	at->is_copying = false;
	if (own) {
		put_operation(as, BITS_64, MOVE_TO, R11, IN_THREAD(trail));
		put_unspill(as, R11);
	} else {
		put_spill(as, R11);
		put_operation(as, BITS_64, MOVE_FROM, R11, IN_THREAD(trail));
	}
	as->has_own_r11 = own;
}

static void put_way(struct emitter *at, uint8_t way)
{
	if (way != at->way) {
		put_lone_operation(at->as, BITS_32, MOVE_BYTE, IN_TRAIL(detail));
		PUT(at->as, way);
	}
	at->way = way;
}

static void put_far_relative(struct emitter *at)
{
	const struct source_instruction *instruction = at->instruction;
	bool is_in_sequence = span_holds(at->plan->source->sequence.span, at->next - 1);
	struct mark after;

	if (is_in_sequence) {
		put_operation(at->as, BITS_64, MOVE_TO, instruction->reg,
			      IN_THREAD(sequence_spill));
		put_sequence_register(at->as, instruction->reg);
	}
	put_spill(at->as, instruction->reg);
	mark_spill(at, instruction->reg);
	put_constant(at->as, instruction->reg, instruction->target);
	put_with_operand(at, (uint8_t)(0x80 | instruction->reg % 8), false, 0);
	at->effect_end = here(at->as);
	after = mark_before(at->as, end_of_instruction(at));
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
	put_call_and_landing(at->as, at->next, before);
	if (fits_32_bits(at->next)) {
		PUT(at->as, PUSH_CONSTANT);
		put_32(at->as, (uint32_t)at->next);
		return 0;
	}
	put_lone_operation(at->as, BITS_32, PUSH_FROM, AT(RIP, 0));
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
	put_mark(at->as, mark_before(at->as, end_of_instruction(at)));
	not_taken = put_short_jump(at->as, SHORT_JUMP);
	put_mark(at->as, (struct mark){ .kind = MARK_TAKEN, .owner = exit });
	put_link(at->as, ALWAYS, exit);
	land_short_jump(at->as, not_taken);
}

static void put_direct(struct emitter *at)
{
	uint32_t exit = add_exit(at->as, ENTRY_EXIT,
				 (struct exit){ .kind = EXIT_DIRECT,
						.offset = end_of_instruction(at),
						.target = at->instruction->target });
	uint32_t literal =
		at->instruction->type == BRANCH_CALL ? put_return_address(at, at->before) : 0;

	/* A call has put ESP where the way would go. */
	if (at->instruction->type != BRANCH_CALL)
		put_way(at, at->instruction->way);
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
		PUT(at->as, FS_PREFIX);
	if (instruction->is_relative) {
		put_operation(at->as, BITS_64, MOVE_FROM, RDX, AT(RDX, 0));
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

static void put_target(struct emitter *at)
{
	struct assembler *as = at->as;
	const struct source_instruction *branch = at->instruction;

	if (branch->type == BRANCH_RETURN && !branch->target) {
		PUT(as, POP_REGISTER + RDX);
	} else if (branch->type == BRANCH_RETURN) {
		put_operation(as, BITS_64, MOVE_FROM, RDX, AT(RSP, 0));
		put_operation(as, BITS_64, LOAD_ADDRESS, RSP, AT(RSP, rsp_change_of(branch)));
	} else if (branch->uses_r11) {
		/* The branch does not change R11, so its spill stays good. */
		put_operation(as, BITS_64, MOVE_TO, R11, IN_THREAD(trail));
		put_unspill(as, R11);
		put_target_load(at);
		put_operation(as, BITS_64, MOVE_FROM, R11, IN_THREAD(trail));
	} else {
		put_target_load(at);
	}
}

static void put_indirect(struct emitter *at)
{
	const struct source_instruction *branch = at->instruction;
	uint32_t exit = add_exit(at->as, ENTRY_FRAME_EXIT,
				 (struct exit){ .kind = EXIT_INDIRECT,
						.offset = end_of_instruction(at),
						.rsp_change = rsp_change_of(branch),
						.target = at->next - branch->length });
	uint32_t literal = 0;
	struct mark spilled;

	put_spill(at->as, RDX);
	spilled = mark_spill(at, RDX);
	put_target(at);
	if (branch->type == BRANCH_INDIRECT_CALL)
		literal = put_return_address(at, spilled);
	if (branch->type == BRANCH_RETURN && !branch->target)
		put_return(at->as, exit);
	else
		put_target_search(at->as, exit);
	put_literal(at, literal);
}

/*
 * The runtime makes the call. SYSCALL overwrites RCX, so that is free to use. The trail notes the
 * arrival, since some calls never return and no next fragment would show how far the thread came.
 */
static void put_syscall(struct emitter *at)
{
	struct assembler *as = at->as;
	uint32_t exit =
		add_exit(as, ENTRY_EXIT,
			 (struct exit){ .kind = EXIT_SYSCALL, .target = at->next - SYSCALL_SIZE });
	uint32_t offset = end_of_instruction(at) - SYSCALL_SIZE, distance;

	put_entry_once(as, (uint32_t)TRAIL_SYSCALL << TRAIL_KIND_SHIFT, RAX, offset);
	choose_r11(at, true, offset);
	put_mark(as, mark_before(as, offset));
	exit_numbered(as, exit)->back = here(as);
	put_constant(as, RCX, at->next);
	put_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(syscall_next));
	put_operation(as, BITS_64, LOAD_ADDRESS, RCX, AT(RIP, 0));
	distance = here(as) - 4;
	put_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(syscall_return));
	put_store(as, IN_THREAD(exit), exit);
	put_jump(as, ALWAYS, ENTRY_SYSCALL);
	land_distance(as, distance);
}

/* For an instruction that the runtime carries out. */
static void put_emulation(struct emitter *at, enum exit_kind kind)
{
	uint32_t exit = add_exit(at->as, ENTRY_EXIT, (struct exit){ .kind = (uint8_t)kind });

	put_jump(at->as, ALWAYS, exit_place(exit));
	exit_numbered(at->as, exit)->back = here(at->as);
}

/* A short move is no change of stack, and some code makes them very often. */
static void put_switch_check(struct emitter *at)
{
	struct assembler *as = at->as;
	uint32_t exit = add_exit(as, ENTRY_FRAME_EXIT, (struct exit){ .kind = EXIT_SWITCH });
	struct mark mark;

	choose_r11(at, false, end_of_instruction(at));
	put_mark(as, mark = mark_before(as, end_of_instruction(at)));
	put_spill(as, RDX);
	put_spill_frame(as, mark);
	put_operation(as, BITS_64, LOAD_ADDRESS, RCX, AT(RSP, NEAR_IN_STACK));
	put_operation(as, BITS_64, SUBTRACT_FROM, RCX, IN_THREAD(old_rsp));
	put_lone_operation(as, BITS_64, COMPARE_CONSTANT, IN_REGISTER(RCX));
	put_32(as, 2 * NEAR_IN_STACK);
	put_jump(as, IF_ABOVE, exit_place(exit));
	put_unspill_frame(as, mark);
	exit_numbered(as, exit)->back = here(as);
	at->is_copying = false;
}

/*
 * The kernel knows a restartable sequence by its addresses, so the program is given a descriptor of
 * the translated copy.
 */
static void put_descriptor_address(struct emitter *at)
{
	unsigned reg = at->instruction->reg;

	put_sequence_register(at->as, RAX);
	put_operation(at->as, BITS_64, LOAD_ADDRESS, reg, AT(RIP, 0));
	at->descriptor_distance = here(at->as) - 4;
}

static void put_descriptor(struct emitter *at)
{
	const struct sequence *sequence = &at->plan->source->sequence;
	struct assembler *as = at->as;
	uint32_t exit = add_exit(as, ENTRY_EXIT,
				 (struct exit){ .kind = EXIT_RESTART, .target = sequence->abort }),
		 abort;

	put_32(as, sequence->signature);
	abort = here(as);
	put_mark(as, (struct mark){ .kind = MARK_TAKEN, .owner = exit });
	/* R11 may be either one. The spill is good, and the runtime finds the trail's end. */
	put_operation(as, BITS_64, MOVE_FROM, R11, IN_THREAD(trail));
	put_jump(as, ALWAYS, exit_place(exit));
	put_no_ops(as, (DESCRIPTOR_SIZE - here(as) % DESCRIPTOR_SIZE) % DESCRIPTOR_SIZE);
	land_distance(as, at->descriptor_distance);
	put_32(as, 0);
	put_32(as, sequence->flags);
	put_64(as, as->annex + at->sequence_start);
	put_64(as, at->sequence_end - at->sequence_start);
	put_64(as, as->annex + abort);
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

static enum operation operation_of(const struct emitter *at)
{
	enum operation operation = at->instruction->operation;

	if (operation == OPERATION_CPUID && !at->as->settings->cpuid_leaf_count)
		return OPERATION_COPY;
	if (operation == OPERATION_CLIENT_REQUEST && !at->as->settings->answers_client_requests)
		return OPERATION_COPY;
	return operation;
}

static void put_translation(struct emitter *at, enum operation operation)
{
	const struct source_instruction *instruction = at->instruction;

	at->before = mark_before(at->as, instruction->offset);
	at->before.kind = operation == OPERATION_COPY ? MARK_COPIED : MARK_BEFORE;
	if (operation != OPERATION_COPY || !at->is_copying)
		put_mark(at->as, at->before);
	at->is_copying = operation == OPERATION_COPY;
	if (operation == OPERATION_COPY)
		put_bytes(at->as, at->bytes, instruction->length);
	else if (operation == OPERATION_RELATIVE)
		put_relative(at);
	else if (operation == OPERATION_ADDRESS)
		put_constant(at->as, instruction->reg, instruction->target);
	else if (operation == OPERATION_SEQUENCE)
		put_descriptor_address(at);
	else if (operation == OPERATION_SYSCALL)
		put_syscall(at);
	else if (operation == OPERATION_CPUID)
		put_emulation(at, EXIT_CPUID);
	else if (operation == OPERATION_CLIENT_REQUEST)
		put_emulation(at, EXIT_CLIENT_REQUEST);
	else if (is_direct_branch(instruction))
		put_direct(at);
	else
		put_indirect(at);
}

static void put_any_probe(struct emitter *at, enum probe_side side)
{
	const struct source_fragment *source = at->plan->source;
	uint32_t number = (uint32_t)(at->instruction - source->instructions);

	if (!has_probe(at->as->settings, source, number, side))
		return;
	choose_r11(at, false,
		   side == PROBE_BEFORE ? at->instruction->offset : end_of_instruction(at));
	put_probe(at->as, source, number, side);
	at->way = 0;
	at->is_copying = false;
}

static void put_instruction(struct emitter *at)
{
	const struct source_instruction *instruction = at->instruction;
	enum operation operation = operation_of(at);
	bool has_sequence = at->plan->source->sequence.span.size;
	bool may_switch =
		instruction->loads_rsp && at->as->settings->follows_calls && !has_sequence;

	put_any_probe(at, PROBE_BEFORE);
	if (may_switch) {
		put_mark(at->as, mark_before(at->as, instruction->offset));
		put_operation(at->as, BITS_64, MOVE_TO, RSP, IN_THREAD(old_rsp));
		at->is_copying = false;
	}
	if (operation >= OPERATION_BRANCH || instruction->uses_r11)
		choose_r11(at, operation < OPERATION_BRANCH, instruction->offset);
	put_translation(at, operation);
	put_any_probe(at, PROBE_AFTER);
	if (may_switch)
		put_switch_check(at);
	/* The kernel may abort a sequence anywhere, and the program's R11 must then be known. */
	if (has_sequence && at->as->has_own_r11) {
		at->effect_end = at->effect_end ? at->effect_end : here(at->as);
		choose_r11(at, false, end_of_instruction(at));
	}
}

/* Compares these bytes with the memory at RDX plus the offset. */
static void put_comparison(struct assembler *as, uint32_t offset, const uint8_t *bytes, size_t size)
{
	if (size == 8) {
		put_constant(as, RCX, load_le(bytes, size));
		put_operation(as, BITS_64, COMPARE_WITH, RCX, AT(RDX, offset));
		return;
	}
	if (size == 2)
		PUT(as, OPERAND_SIZE_PREFIX);
	put_lone_operation(as, BITS_32, size == 1 ? COMPARE_BYTE : COMPARE_CONSTANT,
			   AT(RDX, offset));
	put_bytes(as, bytes, size);
}

/*
 * Nothing tells the runtime of a store to writable code, so each run compares it with
 * what it was.
 */
static void put_self_check(struct assembler *as, const struct source_fragment *source,
			   struct mark mark)
{
	uint32_t exit = add_exit(as, ENTRY_FRAME_EXIT, (struct exit){ .kind = EXIT_CHANGED });

	put_spill(as, RDX);
	put_spill_frame(as, mark);
	put_constant(as, RDX, source->pc);
	for (size_t offset = 0, size; offset < source->size; offset += size) {
		/* Use aligned loads: a JVM turns the CPU's alignment check on for a moment. */
		for (size = 8; (source->pc + offset) % size || offset + size > source->size;)
			size /= 2;
		put_comparison(as, (uint32_t)offset, source->bytes + offset, size);
		put_jump(as, IF_UNEQUAL, exit_place(exit));
	}
	put_unspill_frame(as, mark);
}

static void put_ending(struct emitter *at)
{
	const struct source_fragment *source = at->plan->source;
	const struct exit exit = { .kind = source->refusal ? EXIT_REFUSE : EXIT_DIRECT,
				   .loss = (uint8_t)source->refusal,
				   .offset = source->size,
				   .target = source->pc + source->size };

	choose_r11(at, false, source->size);
	put_mark(at->as, mark_before(at->as, source->size));
	put_way(at, source->way);
	put_link(at->as, ALWAYS, add_exit(at->as, ENTRY_EXIT, exit));
}

static bool is_later_in_page(uint64_t pc, uint64_t target)
{
	return target > pc && target / PAGE_BYTES == pc / PAGE_BYTES;
}

/* An indirect branch checks the trail's limit itself. */
bool fragment_checks_limit(const struct settings *settings, const struct source_fragment *source)
{
	bool has_probes = false;

	for (uint32_t i = 0; i < source->count; i++) {
		const struct source_instruction *instruction = &source->instructions[i];

		has_probes |= has_probe(settings, source, i, PROBE_BEFORE) ||
			      has_probe(settings, source, i, PROBE_AFTER);
		if (is_direct_branch(instruction) &&
		    (has_probes || !is_later_in_page(source->pc, instruction->target)))
			return true;
	}
	return source->goes_on &&
	       (has_probes || !is_later_in_page(source->pc, source->pc + source->size));
}

/* Its first instruction is long enough for the runtime to replace it with a jump. */
static void put_entry(struct assembler *as, const struct fragment_plan *plan)
{
	const struct mark entering = { .kind = MARK_ENTERING, .owner = as->fragment };
	uint32_t left = CACHE_LINE - here(as) % CACHE_LINE, first_mark;

	put_no_ops(as, left < ENTRY_WORD ? left : 0);
	as->out->fragments[as->out->fragment_count++] = (struct made_fragment){
		.facts = { .id = plan->id,
			   .entry = here(as),
			   .size = plan->source->size,
			   .checks_itself = plan->checks_itself },
		.pc = plan->source->pc,
		.gate = add_exit(as, ENTRY_EXIT, (struct exit){ .kind = EXIT_GATE }),
	};
	put_mark(as, entering);
	if (plan->checks_itself)
		put_self_check(as, plan->source, entering);
	put_store(as, IN_TRAIL(what), plan->id);
	first_mark = as->out->mark_count;
	put_mark(as, mark_before(as, 0));
	put_trail_step(as);
	if (fragment_checks_limit(as->settings, plan->source))
		put_limit_check(as, mark_before(as, 0), plan->source->needs_flags);
	restart_here(as, first_mark);
}

void put_fragment(struct assembler *as, const struct fragment_plan *plan)
{
	const struct source_fragment *source = plan->source;
	struct emitter at = { .as = as, .plan = plan };

	put_entry(as, plan);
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
