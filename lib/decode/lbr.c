/* SPDX-License-Identifier: MIT */
/* The last-branch registers, in each of their formats. */
#include "decode/branch_records.h"

#include "decode/raw_fields.h"
#include "model/events.h"

#define BIT(number) (UINT64_C(1) << (number))
#define MISPREDICTED BIT(63)
#define IN_TRANSACTION BIT(62)
#define ABORTED BIT(61)
#define CYCLES_VALID BIT(60)
#define RESERVED_IN_INFO UINT64_C(0x00ffff00ffff0000)

static uint64_t outcome_flags(uint64_t word, bool has_tsx)
{
	return (word & MISPREDICTED ? PEBT_BRANCH_MISPREDICTED : PEBT_BRANCH_PREDICTED) |
	       (has_tsx && word & IN_TRANSACTION ? PEBT_BRANCH_IN_TRANSACTION : 0) |
	       (has_tsx && word & ABORTED ? PEBT_BRANCH_ABORT : 0);
}

static uint64_t cycles_flags(uint64_t cycles)
{
	return (cycles & UINT16_MAX) << PEBT_BRANCH_CYCLES_SHIFT;
}

static uint64_t architectural_flags(uint64_t info)
{
	static const enum branch_type types[16] = { BRANCH_CONDITIONAL, BRANCH_INDIRECT_JUMP,
						    BRANCH_JUMP,        BRANCH_INDIRECT_CALL,
						    BRANCH_CALL,        BRANCH_RETURN };

	return outcome_flags(info, true) | (info & CYCLES_VALID ? cycles_flags(info) : 0) |
	       (uint64_t)types[info >> 56 & 0xf] << PEBT_BRANCH_TYPE_SHIFT;
}

struct pebt_branch lbr_entry_decode(unsigned format, uint64_t from, uint64_t to, uint64_t info)
{
	switch (format) {
	case 0:
		return (struct pebt_branch){ .from = (uint32_t)from, .to = from >> 32 };
	case 3:
		return (struct pebt_branch){ .from = sign_extend(from, 63),
					     .to = to,
					     .flags = outcome_flags(from, false) };
	case 4:
		return (struct pebt_branch){ .from = sign_extend(from, 61),
					     .to = to,
					     .flags = outcome_flags(from, true) };
	case 5:
	case 7:
		return (struct pebt_branch){ .from = from,
					     .to = to,
					     .flags = outcome_flags(info, format == 5) |
						      cycles_flags(info) };
	case 6:
		return (struct pebt_branch){ .from = sign_extend(from, 63),
					     .to = sign_extend(to, 48),
					     .flags = outcome_flags(from, false) |
						      cycles_flags(to >> 48) };
	case LBR_ARCHITECTURAL:
		return (struct pebt_branch){ .from = from,
					     .to = to,
					     .flags = architectural_flags(info) };
	default:
		return (struct pebt_branch){ .from = from, .to = to };
	}
}

static struct pebt_branch checked_entry(struct cursor *bytes, unsigned format, uint64_t from,
					uint64_t to, uint64_t info)
{
	struct pebt_branch branch = lbr_entry_decode(format, from, to, info);

	if (!address_is_canonical(branch.from) || !address_is_canonical(branch.to))
		cursor_reject(bytes, "a branch",
			      "has an end that is no address in this LBR format");
	if (info & RESERVED_IN_INFO || (format < LBR_ARCHITECTURAL && info >> 56 & 0x1f))
		cursor_reject(bytes, "a branch's INFO", "has bits that this LBR format lacks");
	return branch;
}

/* Only the architectural format uses bits 60 to 56. */
unsigned lbr_format_of_entries(struct cursor bytes, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		cursor_items(&bytes, 2, sizeof(uint64_t), "FROM and TO");
		if (cursor_u64(&bytes, "INFO") >> 56 & 0x1f)
			return LBR_ARCHITECTURAL;
	}
	return 5;
}

struct pebt_branch lbr_entry_read(struct cursor *bytes, unsigned format)
{
	uint64_t from = cursor_u64(bytes, "FROM"), to = cursor_u64(bytes, "TO");

	return checked_entry(bytes, format, from, to, cursor_u64(bytes, "INFO"));
}

static void read_registers(struct cursor *bytes, uint64_t *values, unsigned count, const char *name)
{
	for (unsigned slot = 0; slot < count; slot++)
		values[slot] = cursor_u64(bytes, name);
}

/* Haswell logs an abort twice, and the newer copy is not marked. */
static bool is_copy_of_abort(const struct pebt_branch *newer, const struct pebt_branch *older)
{
	return older->flags & PEBT_BRANCH_ABORT && !(newer->flags & PEBT_BRANCH_ABORT) &&
	       newer->from == older->from && newer->to == older->to;
}

static unsigned to_registers(unsigned format, unsigned depth)
{
	return format == 0 ? 0 : depth;
}

static unsigned info_registers(unsigned format, unsigned depth)
{
	return format == 5 || format >= 7 ? depth : 0;
}

size_t lbr_snapshot_size(unsigned format, unsigned depth)
{
	return sizeof(uint64_t) * ((format != LBR_ARCHITECTURAL) + depth +
				   to_registers(format, depth) + info_registers(format, depth));
}

void lbr_snapshot_decode(struct cursor *bytes, unsigned format, unsigned depth,
			 struct sample_draft *draft)
{
	uint64_t from[LBR_MAX_DEPTH] = { 0 }, to[LBR_MAX_DEPTH] = { 0 },
		 info[LBR_MAX_DEPTH] = { 0 };
	bool is_ring = format != LBR_ARCHITECTURAL;
	struct pebt_sample *sample = &draft->sample;

	if (is_ring) {
		sample->has |= PEBT_HAS_HW_INDEX;
		sample->hw_index = cursor_u64(bytes, "TOS");
		if (sample->hw_index >= depth)
			cursor_reject(bytes, "TOS", "is not below the depth");
	}
	read_registers(bytes, from, depth, "FROM");
	read_registers(bytes, to, to_registers(format, depth), "TO");
	read_registers(bytes, info, info_registers(format, depth), "INFO");
	for (unsigned age = 0; age < depth && cursor_ok(bytes); age++) {
		size_t slot = is_ring ? (size_t)(sample->hw_index + depth - age) % depth : age;
		struct pebt_branch branch;

		if (!from[slot])
			break;
		branch = checked_entry(bytes, format, from[slot], to[slot], info[slot]);
		if (format == 4 && sample->branch_count &&
		    is_copy_of_abort(&draft->branches[sample->branch_count - 1], &branch))
			sample->branch_count--;
		draft->branches[sample->branch_count++] = branch;
	}
}
