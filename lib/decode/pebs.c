/* SPDX-License-Identifier: MIT */
#include "decode/pebs.h"

#include "decode/branch_records.h"
#include "decode/raw_fields.h"
#include "decode/registers.h"

enum {
	GROUP_MEMORY = 1 << 0,
	GROUP_REGISTERS = 1 << 1,
	GROUP_XMM = 1 << 2,
	GROUP_BRANCHES = 1 << 3,
	GROUP_COUNTERS = 1 << 4 | 1 << 5,
	RESERVED_GROUPS = 0x00ffffc0,
	HAS_METRICS = 3,

	FLAG_ALWAYS_SET = 1 << 1,
	FLAGS_WIDTH = 22,

	RTM_ABORT = 1 << 1,
	EXPLICIT_ABORT = 1 << 0, /* in ax */
};

/* The registers after flags and ip, and before r8. */
static const uint8_t fixed_order[] = { REGISTER_AX, REGISTER_BX, REGISTER_CX, REGISTER_DX,
				       REGISTER_SI, REGISTER_DI, REGISTER_BP, REGISTER_SP };
static const uint8_t adaptive_order[] = { REGISTER_AX, REGISTER_CX, REGISTER_DX, REGISTER_BX,
					  REGISTER_SP, REGISTER_BP, REGISTER_SI, REGISTER_DI };

struct decoding {
	struct cursor *bytes;
	struct sample_draft *draft;
	struct pebs_details *details;
	uint64_t registers[64], register_mask;
	uint64_t tsx_word;
};

static void read_register(struct decoding *decoding, unsigned number, size_t size)
{
	decoding->registers[number] = cursor_le(decoding->bytes, size, "register");
	decoding->register_mask |= UINT64_C(1) << number;
}

static void read_general_registers(struct decoding *decoding, const uint8_t *order, size_t size)
{
	uint64_t flags;

	read_register(decoding, REGISTER_FLAGS, size);
	flags = decoding->registers[REGISTER_FLAGS];
	if (!(flags & FLAG_ALWAYS_SET) || flags >> FLAGS_WIDTH)
		cursor_reject(decoding->bytes, "the flags register",
			      "has a value that no CPU gives it");
	read_register(decoding, REGISTER_IP, size);
	if (!address_is_canonical(decoding->registers[REGISTER_IP]))
		cursor_reject(decoding->bytes, "ip", "is no address");
	for (size_t i = 0; i < COUNT_OF(fixed_order); i++)
		read_register(decoding, order[i], size);
	for (unsigned number = REGISTER_R8; size == sizeof(uint64_t) && number <= REGISTER_R15;
	     number++)
		read_register(decoding, number, size);
	decoding->draft->sample.registers.abi =
		size == sizeof(uint64_t) ? REGISTER_ABI_64 : REGISTER_ABI_32;
}

static void read_counter_mask(const struct decoding *decoding)
{
	decoding->draft->sample.has |= PEBT_HAS_COUNTER_MASK;
	decoding->draft->sample.counter_mask = cursor_u64(decoding->bytes, "counter mask");
}

static void read_tsc(const struct decoding *decoding)
{
	decoding->draft->sample.has |= PEBT_HAS_TSC;
	decoding->draft->sample.tsc = cursor_u64(decoding->bytes, "TSC");
}

/* An event that is no memory event leaves these 0. */
static void read_memory(const struct decoding *decoding)
{
	struct pebt_sample *sample = &decoding->draft->sample;

	sample->data_address = cursor_u64(decoding->bytes, "data address");
	sample->raw_data_source = cursor_u64(decoding->bytes, "data source");
	decoding->details->latency_word = cursor_u64(decoding->bytes, "latency");
	sample->has |=
		PEBT_HAS_RAW_DATA_SOURCE | (sample->data_address ? PEBT_HAS_DATA_ADDRESS : 0);
}

static void decode_fixed(struct decoding *decoding, unsigned format)
{
	struct pebt_sample *sample = &decoding->draft->sample;

	read_general_registers(decoding, fixed_order,
			       format == PEBS_PENTIUM4_32 ? sizeof(uint32_t) : sizeof(uint64_t));
	sample_set_ip(sample, decoding->registers[REGISTER_IP], false);
	if (format == PEBS_PENTIUM4_32)
		sample->privilege = PEBT_PRIVILEGE_UNKNOWN;
	if (format == 0 || format >= PEBS_PENTIUM4_32)
		return;
	read_counter_mask(decoding);
	read_memory(decoding);
	if (format >= 2) {
		sample_set_ip(sample, cursor_code_address(decoding->bytes, "eventing IP"), true);
		decoding->tsx_word = cursor_u64(decoding->bytes, "TSX word");
	}
	if (format == 3)
		read_tsc(decoding);
}

/* The list ends early where the LBR had fewer entries. */
static void read_branches(const struct decoding *decoding, unsigned count, unsigned lbr_format)
{
	struct pebt_sample *sample = &decoding->draft->sample;

	decoding->details->has_branches = true;
	if (lbr_format == LBR_UNKNOWN)
		lbr_format = lbr_format_of_entries(*decoding->bytes, count);
	for (unsigned age = 0; age < count; age++) {
		struct pebt_branch branch = lbr_entry_read(decoding->bytes, lbr_format);

		if (branch.from && sample->branch_count == age)
			decoding->draft->branches[sample->branch_count++] = branch;
	}
}

static void read_counters(const struct decoding *decoding)
{
	struct pebt_sample *sample = &decoding->draft->sample;
	uint64_t mask = cursor_u64(decoding->bytes, "counter masks");

	decoding->details->has_metrics =
		(uint32_t)cursor_u64(decoding->bytes, "metrics mask") == HAS_METRICS;
	for (unsigned bit = 0; bit < 64; bit++)
		if (mask >> bit & 1)
			decoding->draft->counters[sample->counter_count++] = (struct pebt_counter){
				.id = bit, .value = cursor_u64(decoding->bytes, "counter")
			};
	if (decoding->details->has_metrics)
		cursor_items(decoding->bytes, 2, sizeof(uint64_t), "slots and metrics");
}

static void decode_adaptive(struct decoding *decoding, unsigned format, unsigned lbr_format)
{
	struct pebt_sample *sample = &decoding->draft->sample;
	struct cursor *bytes = decoding->bytes;
	size_t start = bytes->position, size;
	uint32_t groups = decoding->details->groups = cursor_u32(bytes, "groups");

	sample->retire_latency = cursor_u16(bytes, "retire latency");
	sample->has |= sample->retire_latency ? PEBT_HAS_RETIRE_LATENCY : 0;
	size = cursor_u16(bytes, "record size");
	if (groups & RESERVED_GROUPS || (groups & GROUP_COUNTERS && format < 6))
		cursor_reject(bytes, "the format word",
			      "names a group that this PEBS format lacks");
	sample_set_ip(sample, cursor_code_address(bytes, "eventing IP"), true);
	read_counter_mask(decoding);
	read_tsc(decoding);
	if (groups & GROUP_MEMORY) {
		read_memory(decoding);
		decoding->tsx_word = cursor_u64(bytes, "TSX word");
	}
	if (groups & GROUP_REGISTERS)
		read_general_registers(decoding, adaptive_order, sizeof(uint64_t));
	for (unsigned number = REGISTER_XMM0; groups & GROUP_XMM && number < 64; number++)
		read_register(decoding, number, sizeof(uint64_t));
	if (groups & GROUP_BRANCHES)
		read_branches(decoding, (groups >> 24) + 1, lbr_format);
	if (groups & GROUP_COUNTERS)
		read_counters(decoding);
	if (bytes->position - start != size)
		cursor_reject(bytes, "the record's size", "is not that of its groups");
}

/* perf's word has the causes in its low bits, and above them the code that XABORT left in ax. */
static void set_transaction(const struct decoding *decoding)
{
	struct pebt_sample *sample = &decoding->draft->sample;
	uint64_t ax = decoding->registers[REGISTER_AX];

	sample->has |= PEBT_HAS_TRANSACTION;
	sample->transaction = decoding->tsx_word >> 32 & 0xff;
	if (sample->transaction & RTM_ABORT && ax & EXPLICIT_ABORT)
		sample->transaction |= (ax >> 24 & 0xff) << 32;
	decoding->details->transaction_cycles = (uint32_t)decoding->tsx_word;
}

void pebs_decode(struct cursor *bytes, unsigned format, unsigned lbr_format,
		 struct sample_draft *draft, struct pebs_details *details)
{
	struct decoding decoding = { .bytes = bytes, .draft = draft, .details = details };
	size_t count = 0;

	*details = (struct pebs_details){ 0 };
	if (pebs_is_adaptive(format))
		decode_adaptive(&decoding, format, lbr_format);
	else
		decode_fixed(&decoding, format);
	if (decoding.tsx_word)
		set_transaction(&decoding);
	draft->sample.registers.mask = decoding.register_mask;
	for (unsigned number = 0; number < 64; number++)
		if (decoding.register_mask >> number & 1)
			draft->registers[count++] = decoding.registers[number];
}
