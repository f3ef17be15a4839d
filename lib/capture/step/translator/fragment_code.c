/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/fragment_code.h"

#include "base/numbers.h"
#include "capture/step/translator/branch_code.h"
#include "capture/step/translator/linking.h"
#include "capture/step/translator/probes.h"

enum {
	ENTRY_WORD = 8,         /* the bytes that the runtime stores at once to patch an entry */
	NEAR_IN_STACK = 1 << 8, /* the ends of two of Go's stacks may be under 1 KiB apart */
	DESCRIPTOR_SIZE = 32,
	NEAR_IN_PROGRAM = 1 << 28, /* with this, no address that is near is out of reach */
};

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

static void put_far_relative(struct emitter *at)
{
	const struct source_instruction *instruction = at->instruction;
	bool is_in_sequence = span_holds(at->stretch->source->sequence.span, at->next - 1);
	struct mark after;

	if (is_in_sequence) {
		put_operation(at->as, BITS_64, MOVE_TO, instruction->reg,
			      IN_THREAD(sequence_spill));
		put_sequence_register(at->as, instruction->reg);
	}
	put_spill(at->as, instruction->reg);
	mark_spill(at, instruction->reg);
	put_address(at->as, instruction->reg, instruction->target);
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

static bool is_near(const struct emitter *at)
{
	return at->stretch->source->is_near &&
	       at->instruction->target - at->next + NEAR_IN_PROGRAM < 2 * (uint64_t)NEAR_IN_PROGRAM;
}

static void put_relative(struct emitter *at)
{
	const struct source_instruction *instruction = at->instruction;

	if (is_near(at)) {
		put_with_operand(
			at, RBP, false,
			(uint32_t)(instruction->target - here(at->as) - instruction->length));
		add_fixup(at->as, FIXUP_TO_PROGRAM,
			  instruction->length - instruction->modrm_at - 1U);
	} else if (instruction->operation == OPERATION_ADDRESS) {
		put_address(at->as, instruction->reg, instruction->target);
	} else if (!at->as->is_movable && instruction->target <= INT32_MAX &&
		   instruction->can_be_absolute) {
		put_with_operand(at, RSP, true, (uint32_t)instruction->target);
	} else {
		put_far_relative(at);
	}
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
	as->exits[exit].back = here(as);
	put_address(as, RCX, at->next);
	put_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(syscall_next));
	put_operation(as, BITS_64, LOAD_ADDRESS, RCX, AT(RIP, 0));
	distance = here(as) - 4;
	put_operation(as, BITS_64, MOVE_TO, RCX, IN_THREAD(syscall_return));
	put_exit_number(as, exit);
	put_jump_to_place(as, ALWAYS, ENTRY_SYSCALL);
	land_distance(as, distance);
}

/* The runtime does something, and the thread then goes on from here. */
static void put_visit(struct assembler *as, enum exit_kind kind, uint8_t reason)
{
	uint32_t exit =
		add_exit(as, ENTRY_EXIT, (struct exit){ .kind = (uint8_t)kind, .reason = reason });

	put_jump_to_exit(as, ALWAYS, exit);
	as->exits[exit].back = here(as);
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
	put_jump_to_exit(as, IF_ABOVE, exit);
	put_unspill_frame(as, mark);
	as->exits[exit].back = here(as);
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
	const struct sequence *sequence = &at->stretch->source->sequence;
	struct assembler *as = at->as;
	uint32_t exit = add_exit(as, ENTRY_EXIT,
				 (struct exit){ .kind = EXIT_RESTART, .target = sequence->abort }),
		 abort;

	put_32(as, sequence->signature);
	abort = here(as);
	put_mark(as, (struct mark){ .kind = MARK_TAKEN, .owner = (uint8_t)exit });
	/* R11 may be either one. The spill is good, and the runtime finds the trail's end. */
	put_operation(as, BITS_64, MOVE_FROM, R11, IN_THREAD(trail));
	put_jump_to_exit(as, ALWAYS, exit);
	put_alignment(as, DESCRIPTOR_SIZE, 0);
	land_distance(as, at->descriptor_distance);
	put_32(as, 0);
	put_32(as, sequence->flags);
	put_64(as, at->sequence_start);
	add_fixup(as, FIXUP_OWN_ADDRESS, sizeof(uint64_t));
	put_64(as, at->sequence_end - at->sequence_start);
	put_64(as, abort);
	add_fixup(as, FIXUP_OWN_ADDRESS, sizeof(uint64_t));
}

static void note_sequence_bounds(struct emitter *at, uint64_t pc)
{
	struct span span = at->stretch->source->sequence.span;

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
	else if (operation == OPERATION_RELATIVE || operation == OPERATION_ADDRESS)
		put_relative(at);
	else if (operation == OPERATION_SEQUENCE)
		put_descriptor_address(at);
	else if (operation == OPERATION_SYSCALL)
		put_syscall(at);
	else if (operation == OPERATION_CPUID)
		put_visit(at->as, EXIT_CPUID, 0);
	else if (operation == OPERATION_CLIENT_REQUEST)
		put_visit(at->as, EXIT_CLIENT_REQUEST, 0);
	else
		put_branch(at);
}

static void put_any_probe(struct emitter *at, enum probe_side side)
{
	const struct source_fragment *source = at->stretch->source;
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
	bool has_sequence = at->stretch->source->sequence.span.size;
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
		put_jump_to_exit(as, IF_UNEQUAL, exit);
	}
	put_unspill_frame(as, mark);
}

static void put_ending(struct emitter *at)
{
	const struct source_fragment *source = at->stretch->source;
	const struct exit exit = { .kind = source->refusal ? EXIT_REFUSE : EXIT_DIRECT,
				   .reason = (uint8_t)source->refusal,
				   .offset = source->size,
				   .target = source->pc + source->size };

	choose_r11(at, false, source->size);
	put_mark(at->as, mark_before(at->as, source->size));
	put_way(at, source->way);
	if (!at->stretch->is_joined)
		put_link(at->as, ALWAYS, add_exit(at->as, ENTRY_EXIT, exit));
}

static bool is_later_in_page(uint64_t pc, uint64_t target)
{
	return target > pc && target / PAGE_BYTES == pc / PAGE_BYTES;
}

/* The routines check the trail's limit for an indirect branch. */
static bool fragment_must_check_limit(const struct settings *settings,
				      const struct source_fragment *source)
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

/*
 * A route checks it once before any link. The later that is, the likelier are the flags to be free.
 */
static bool stretch_must_check_limit(const struct stretch *stretch)
{
	const struct source_fragment *source = stretch->source;

	for (size_t i = stretch->first; i < stretch->end; i++) {
		enum branch_type type = source->instructions[i].type;

		if (type == BRANCH_CONDITIONAL)
			return true;
		if (type == BRANCH_JUMP || type == BRANCH_CALL || (type && stretch->guess))
			return branch_type_is_call(type) ? !stretch->enters_callee
							 : !stretch->is_joined;
	}
	return stretch_goes_on(stretch) && !stretch->is_joined;
}

/* Until its entry is on the trail, a detour is still its parent. */
static void begin_detour(struct emitter *at, struct pending_detour jump)
{
	struct mark mark = mark_before(at->as, stretch_offset(at->stretch));

	land_distance(at->as, jump.distance_at);
	at->has_checked_limit = jump.has_checked_limit;
	mark.owner = at->stretch->parent;
	put_mark(at->as, mark);
}

/* An entry's first instruction is long enough for the runtime to replace it with a jump. */
static void begin_stretch(struct emitter *at, bool has_entry)
{
	struct assembler *as = at->as;
	const struct stretch *stretch = at->stretch;
	const struct source_fragment *source = stretch->source;
	const struct mark entering = { .kind = MARK_ENTERING,
				       .owner = (uint8_t)as->parcel.fragment_count };

	if (has_entry)
		put_patch_alignment(as, ENTRY_WORD, 0);
	as->fragment = entering.owner;
	as->fragments[as->parcel.fragment_count++] = (struct parcel_fragment){
		.facts = { .pc = source->pc,
			   .id = stretch->id,
			   .size = source->size,
			   .checks_itself = source->checks_itself,
			   .has_entry = has_entry },
		.original = stretch->original,
		.entry = here(as),
	};
	if (!stretch->is_detour && !stretch->is_silent) {
		put_mark(as, entering);
		if (source->checks_itself)
			put_self_check(as, source, entering);
	}
}

static void put_entry(struct emitter *at, bool checks_limit)
{
	struct assembler *as = at->as;
	const struct stretch *stretch = at->stretch;
	uint32_t first_mark;

	if (!stretch->is_silent) {
		put_store(as, IN_TRAIL(what), stretch->id);
		if (!as->parcel.is_route)
			add_fixup(as, FIXUP_ID, sizeof(stretch->id));
		at->way = 0;
	}
	put_mark(as, mark_before(as, stretch_offset(stretch)));
	first_mark = as->parcel.mark_count - 1U;
	if (!stretch->is_silent)
		put_trail_step(as);
	if (checks_limit)
		put_limit_check(as, mark_before(as, stretch_offset(stretch)),
				stretch->first || stretch->source->needs_flags);
	restart_here(as, first_mark);
	at->has_checked_limit |= checks_limit;
	at->is_copying = false;
	if (stretch->source->hook) {
		put_mark(as, mark_before(as, 0));
		put_visit(as, EXIT_HOOK, stretch->source->hook);
	}
}

static void put_body(struct emitter *at)
{
	const struct stretch *stretch = at->stretch;
	const struct source_fragment *source = stretch->source;

	for (at->instruction = source->instructions + stretch->first;
	     at->instruction < source->instructions + stretch->end; at->instruction++) {
		at->bytes = source->bytes + at->instruction->offset;
		at->next = source->pc + end_of_instruction(at);
		note_sequence_bounds(at, at->next - at->instruction->length);
		put_instruction(at);
	}
	note_sequence_bounds(at, source->pc + source->size);
	if (stretch_goes_on(stretch) || source->refusal)
		put_ending(at);
	if (!stretch->is_joined)
		put_call_stubs(at);
	if (source->sequence.span.size)
		put_descriptor(at);
}

void put_fragment(struct assembler *as, const struct stretch *whole,
		  const struct code_reader *reader)
{
	struct emitter at = { .as = as, .stretch = whole, .calls = &(struct pending_call){ 0 } };
	bool checks_limit = fragment_must_check_limit(as->settings, whole->source);

	if (checks_limit)
		whole->source->needs_flags = source_fragment_needs_flags(whole->source, reader);
	add_exit(as, ENTRY_EXIT, (struct exit){ .kind = EXIT_GATE });
	begin_stretch(&at, true);
	put_entry(&at, checks_limit);
	put_body(&at);
}

void put_route(struct assembler *as, const struct stretch *stretches, size_t count)
{
	struct pending_call calls[MAX_PARCEL_FRAGMENTS];
	struct pending_detour detours[MAX_PARCEL_FRAGMENTS] = { 0 };
	struct emitter at = { .as = as, .calls = calls, .detours = detours };

	as->parcel.is_route = true;
	for (size_t i = 0; i < count; i++) {
		bool follows_call = i && at.stretch->is_joined && !stretch_goes_on(at.stretch) &&
				    branch_type_is_call(at.instruction[-1].type) &&
				    !at.stretch->enters_callee;

		at.stretch = &stretches[i];
		begin_stretch(&at, !i || follows_call);
		if (at.stretch->is_detour)
			begin_detour(&at, detours[i]);
		put_entry(&at, !at.has_checked_limit && stretch_must_check_limit(at.stretch));
		put_body(&at);
	}
}
