/* SPDX-License-Identifier: MIT */
#include "capture/step/translator/probes.h"

#include "capture/step/translator/linking.h"

#define REGISTER_SLOT(offset) AT(R11, ACCESS_REGISTERS * sizeof(struct trail_entry) + (offset))

struct probe {
	struct assembler *as;
	const struct instruction_work *work;
	uint32_t number, offset;
	bool is_relative; /* its instruction has an operand that moves with the code */
};

void put_entry_once(struct assembler *as, uint32_t what, unsigned detail_register, uint32_t offset)
{
	uint32_t first_mark;

	put_operation(as, BITS_32, MOVE_TO, detail_register, IN_TRAIL(detail));
	put_store(as, IN_TRAIL(what), what);
	first_mark = as->parcel.mark_count;
	put_mark(as, mark_before(as, offset));
	put_trail_step(as);
	restart_here(as, first_mark);
}

/* A signal may make this happen twice, which the model takes for a hit. */
static void put_access_entry(const struct probe *probe, const struct accessed_operand *operand,
			     int16_t displacement)
{
	put_store(probe->as, IN_TRAIL(what),
		  access_what(probe->number, operand->use, operand->size_bits) |
			  (uint16_t)displacement);
	put_trail_step(probe->as);
}

/* The program's own R11 is in its spill, and the scratch register stands in for it. */
static void put_computed_address(const struct probe *probe, const struct accessed_operand *operand)
{
	struct assembler *as = probe->as;
	struct operand address = AT(operand->base, operand->displacement);
	struct mark mark = mark_before(as, probe->offset);
	uint8_t scratch = RAX;

	while (scratch == operand->base || scratch == operand->index)
		scratch++;
	put_spill(as, scratch);
	mark.spills = (uint16_t)(1U << scratch);
	put_mark(as, mark);
	if (operand->base == R11 || operand->index == R11)
		put_operation(as, BITS_64, MOVE_FROM, scratch, spill_of(R11));
	address.base = operand->base == R11 ? scratch : operand->base;
	address.index = operand->index == R11 ? scratch : operand->index;
	address.scale = operand->scale;
	put_operation(as, BITS_64, LOAD_ADDRESS, scratch, address);
	put_operation(as, BITS_64, MOVE_TO, scratch, REGISTER_SLOT(0));
	put_unspill(as, scratch);
}

static void put_access(const struct probe *probe, const struct accessed_operand *operand)
{
	struct assembler *as = probe->as;
	int16_t displacement = 0;

	put_mark(as, mark_before(as, probe->offset));
	if (operand->base == NO_BASE && probe->is_relative) {
		put_address_store(as, REGISTER_SLOT(0), operand->displacement);
	} else if (operand->base == NO_BASE && !operand->scale) {
		put_store(as, REGISTER_SLOT(0), (uint32_t)operand->displacement);
		put_store(as, REGISTER_SLOT(4), (uint32_t)(operand->displacement >> 32));
	} else if (operand->scale || operand->base == R11 ||
		   (uint64_t)(int16_t)operand->displacement != operand->displacement) {
		put_computed_address(probe, operand);
	} else {
		put_operation(as, BITS_64, MOVE_TO, operand->base, REGISTER_SLOT(0));
		displacement = (int16_t)operand->displacement;
	}
	put_access_entry(probe, operand, displacement);
}

/* Leaves the lane's address in RCX, less the displacement. The frame is spilled. */
static void put_lane_address(struct assembler *as, const struct accessed_operand *operand,
			     struct operand index, size_t index_size)
{
	bool is_spilled = operand->base <= RDX || operand->base == R11;

	put_operation(as, BITS_64, index_size == 4 ? MOVE_SIGNED_32 : MOVE_FROM, RCX, index);
	put_operation(as, BITS_64, MULTIPLY_BY_CONSTANT, RCX, IN_REGISTER(RCX));
	put_32(as, operand->scale);
	if (operand->base != NO_BASE)
		put_operation(as, BITS_64, ADD_FROM, RCX,
			      is_spilled ? spill_of(operand->base) : IN_REGISTER(operand->base));
	put_operation(as, BITS_64, LOAD_ADDRESS, RCX, AT(RCX, operand->displacement));
}

/* Each lane that its mask lets through is an access. */
static void put_lanes(const struct probe *probe, const struct accessed_operand *operand)
{
	const size_t indices = offsetof(struct thread, lane_indices),
		     mask = offsetof(struct thread, lane_mask);
	const struct gather_lanes *lanes = &probe->work->lanes;
	struct assembler *as = probe->as;
	struct mark mark = mark_before(as, probe->offset);

	put_mark(as, mark);
	put_vector_store(as, operand->index, (size_t)lanes->count * lanes->index_size,
			 lanes->has_opmask, indices);
	if (lanes->has_opmask)
		put_opmask_store(as, lanes->mask, mask);
	else
		put_vector_store(as, lanes->mask, (size_t)lanes->count << operand->size_bits, false,
				 mask);
	put_spill(as, RDX);
	put_spill_frame(as, mark);
	for (size_t lane = 0; lane < lanes->count; lane++) {
		size_t bit =
			lanes->has_opmask ? lane : ((lane + 1) << (operand->size_bits + 3)) - 1;
		uint32_t is_masked;

		put_lone_operation(as, BITS_32, TEST_BYTE, IN_THREAD_AT(NO_BASE, mask + bit / 8));
		PUT(as, (uint8_t)(1 << bit % 8));
		is_masked = put_short_jump(as, SHORT_JUMP_IF | IF_EQUAL);
		put_lane_address(as, operand,
				 IN_THREAD_AT(NO_BASE, indices + lane * lanes->index_size),
				 lanes->index_size);
		put_operation(as, BITS_64, MOVE_TO, RCX, REGISTER_SLOT(0));
		put_access_entry(probe, operand, 0);
		land_short_jump(as, is_masked);
	}
	put_unspill_frame(as, mark);
}

static bool is_stack_step(const struct source_instruction *instruction, enum access_use use)
{
	const struct accessed_operand *operand = instruction->work.operands;

	return instruction->length <= 2 && instruction->work.operand_count == 1 &&
	       !instruction->modrm_at && operand->base == RSP && operand->use == use;
}

/* In a short run of pushes or of pops, the first and the last touch every line that it does. */
static bool is_amid_stack_steps(const struct source_fragment *source, uint32_t number)
{
	const struct source_instruction *at = &source->instructions[number];
	enum access_use use = at->work.operands->use;

	return number % (CACHE_LINE / sizeof(uint64_t)) && number + 1 < source->count &&
	       is_stack_step(at, use) && is_stack_step(at - 1, use) && is_stack_step(at + 1, use);
}

/* The kernel may abort a restartable sequence anywhere, and no mark would then be used. */
bool has_probe(const struct settings *settings, const struct source_fragment *source,
	       uint32_t number, enum probe_side side)
{
	const struct source_instruction *instruction = &source->instructions[number];

	if (!settings_need_work(settings) || source->sequence.span.size)
		return false;
	if (is_repeated_string(&instruction->work))
		return true;
	if (side == PROBE_AFTER)
		return instruction->operation == OPERATION_SYSCALL &&
		       settings->mode != ENGINE_SAMPLE;
	return settings->cache_sets && instruction->work.operand_count &&
	       !is_amid_stack_steps(source, number);
}

static void put_string_count(const struct probe *probe, enum probe_side side)
{
	uint32_t value = probe->number << STRING_INSTRUCTION_SHIFT | probe->work->element_bits |
			 (probe->work->compares_string ? STRING_COMPARES : 0) |
			 (side == PROBE_AFTER ? STRING_HAS_ENDED : 0);

	put_mark(probe->as, mark_before(probe->as, probe->offset));
	put_entry_once(probe->as, (uint32_t)TRAIL_STRING << TRAIL_KIND_SHIFT | value, RCX,
		       probe->offset);
}

void put_probe(struct assembler *as, const struct source_fragment *source, uint32_t number,
	       enum probe_side side)
{
	const struct source_instruction *instruction = &source->instructions[number];
	const struct instruction_work *work = &instruction->work;
	const struct probe probe = { .as = as,
				     .work = work,
				     .number = number,
				     .is_relative = instruction->is_relative,
				     .offset = instruction->offset +
					       (side == PROBE_AFTER ? instruction->length : 0U) };
	bool puts_accesses = as->settings->cache_sets &&
			     side == (is_repeated_string(work) ? PROBE_AFTER : PROBE_BEFORE);

	if (instruction->operation == OPERATION_SYSCALL) {
		put_mark(as, mark_before(as, probe.offset));
		put_entry_once(as, (uint32_t)TRAIL_RESULT << TRAIL_KIND_SHIFT, RAX, probe.offset);
	} else if (is_repeated_string(work)) {
		put_string_count(&probe, side);
	}
	for (size_t i = 0; puts_accesses && i < work->operand_count; i++)
		(work->lanes.count ? put_lanes : put_access)(&probe, &work->operands[i]);
}
