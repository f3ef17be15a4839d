/* SPDX-License-Identifier: MIT */
/* perf's sample record. The fields are in the order that perf_output_sample() writes them. */
#include "decode/kernel_records.h"

#include "model/cpu_models.h"
#include "model/events.h"
#include "model/mappings.h"

enum {
	WORD_SIZE = 8,
	BRANCH_ENTRY_SIZE = 3 * WORD_SIZE,
	EMPTY_RAW_SIZE = 4, /* the padding after a raw field's size */
};

struct parser {
	struct cursor *bytes;
	const struct perf_events *events;
	const struct perf_layout *layout;
	struct sample_draft *draft;
	struct description *description;
};

static bool has_field(const struct parser *parser, uint64_t field)
{
	return parser->layout->sample_type & field;
}

static inline void read_word(const struct parser *parser, uint64_t field, const char *name,
			     uint32_t has, uint64_t *value)
{
	if (!has_field(parser, field))
		return;
	*value = cursor_u64(parser->bytes, name);
	parser->draft->sample.has |= has;
}

static void skip_word(const struct parser *parser, uint64_t field, const char *name)
{
	if (has_field(parser, field))
		cursor_u64(parser->bytes, name);
}

/*
 * A record has room for fewer items than PEBT_MAX_LIST, so running out of bytes is the only check.
 */
static const uint8_t *read_list(struct cursor *bytes, uint64_t stated, size_t item_size,
				const char *name, uint32_t *count)
{
	const uint8_t *items = cursor_items(bytes, stated, item_size, name);

	_Static_assert(UINT16_MAX / WORD_SIZE < PEBT_MAX_LIST, "a record's lists must fit a draft");
	*count = items ? (uint32_t)stated : 0;
	return items;
}

static void read_origin(const struct parser *parser)
{
	struct pebt_sample *sample = &parser->draft->sample;

	skip_word(parser, SAMPLE_IDENTIFIER, "identifier");
	read_word(parser, SAMPLE_IP, "IP", PEBT_HAS_IP, &sample->ip);
	if (has_field(parser, SAMPLE_TID)) {
		sample->pid = (int32_t)cursor_u32(parser->bytes, "pid");
		sample->tid = (int32_t)cursor_u32(parser->bytes, "tid");
		sample->has |= PEBT_HAS_THREAD;
	}
	read_word(parser, SAMPLE_TIME, "time", PEBT_HAS_TIME, &sample->time);
	read_word(parser, SAMPLE_ADDR, "data address", PEBT_HAS_DATA_ADDRESS,
		  &sample->data_address);
	skip_word(parser, SAMPLE_ID, "id");
	skip_word(parser, SAMPLE_STREAM_ID, "stream id");
	if (has_field(parser, SAMPLE_CPU)) {
		sample->cpu = (uint32_t)cursor_u64(parser->bytes, "CPU");
		sample->has |= PEBT_HAS_CPU;
	}
	sample->period = parser->layout->period;
	sample->has |= sample->period ? PEBT_HAS_PERIOD : 0;
	read_word(parser, SAMPLE_PERIOD, "period", PEBT_HAS_PERIOD, &sample->period);
}

static void read_counter_times(uint64_t format, struct cursor *bytes, struct pebt_sample *sample)
{
	if (format & READ_TIME_ENABLED) {
		sample->time_enabled = cursor_u64(bytes, "time enabled");
		sample->has |= PEBT_HAS_TIME_ENABLED;
	}
	if (format & READ_TIME_RUNNING) {
		sample->time_running = cursor_u64(bytes, "time running");
		sample->has |= PEBT_HAS_TIME_RUNNING;
	}
}

void perf_counters_decode(const struct perf_events *events, uint32_t event, struct cursor *bytes,
			  struct sample_draft *draft)
{
	uint64_t format = events->layouts.items[event].read_format;
	uint64_t first = cursor_u64(bytes, "counter"), count = format & READ_GROUP ? first : 1;

	read_counter_times(format, bytes, &draft->sample);
	for (uint64_t i = 0; i < count && cursor_ok(bytes); i++) {
		struct pebt_counter counter = { .event = event + i };

		counter.value = format & READ_GROUP ? cursor_u64(bytes, "counter") : first;
		if (format & READ_ID) {
			counter.id = cursor_u64(bytes, "counter id");
			counter.event = perf_events_find(events, counter.id);
		}
		if (format & READ_LOST)
			counter.lost = cursor_u64(bytes, "lost count");
		if (counter.event >= events->layouts.count)
			cursor_reject(bytes, "counter", "belongs to no event");
		if (cursor_ok(bytes))
			draft->counters[draft->sample.counter_count++] = counter;
	}
}

static void read_call_chain(const struct parser *parser)
{
	struct sample_draft *draft = parser->draft;
	const uint8_t *words =
		read_list(parser->bytes, cursor_u64(parser->bytes, "call chain length"), WORD_SIZE,
			  "call chain", &draft->sample.frame_count);

	for (size_t i = 0; i < draft->sample.frame_count; i++)
		draft->frames[i].address = load_le(words + i * WORD_SIZE, WORD_SIZE);
}

/* The kernel writes them into an event's samples if any event of its group asks for them. */
static bool has_branch_counters(const struct parser *parser)
{
	struct pebt_event *const *events = parser->description->events.items;
	uint32_t group;

	if (!parser->events->has_branch_counters)
		return false;
	group = events[parser->draft->sample.event]->group;
	for (size_t i = 0; group && i < parser->events->layouts.count; i++)
		if (events[i]->group == group &&
		    parser->events->layouts.items[i].branch_filter & BRANCH_FILTER_COUNTERS)
			return true;
	return parser->layout->branch_filter & BRANCH_FILTER_COUNTERS;
}

/* An instruction trace tells nothing of prediction, and perf fills it in. SPE, with types, does. */
static void forget_made_up_predictions(struct sample_draft *draft)
{
	for (size_t i = 0; i < draft->sample.branch_count; i++)
		if (!PEBT_BRANCH_TYPE(draft->branches[i].flags))
			draft->branches[i].flags &=
				~(PEBT_BRANCH_PREDICTED | PEBT_BRANCH_MISPREDICTED);
}

static void read_branches(const struct parser *parser)
{
	struct pebt_sample *sample = &parser->draft->sample;
	struct pebt_branch *branch = parser->draft->branches;
	uint64_t stated = cursor_u64(parser->bytes, "branch count");
	const uint8_t *entry;

	if (parser->layout->branch_filter & BRANCH_FILTER_HW_INDEX)
		read_word(parser, SAMPLE_BRANCH_STACK, "hw_idx", PEBT_HAS_HW_INDEX,
			  &sample->hw_index);
	entry = read_list(parser->bytes, stated, BRANCH_ENTRY_SIZE, "branch stack",
			  &sample->branch_count);
	for (size_t left = sample->branch_count; left;
	     left--, branch++, entry += BRANCH_ENTRY_SIZE) {
		branch->from = load_le(entry, WORD_SIZE);
		branch->to = load_le(entry + 8, WORD_SIZE);
		branch->flags = load_le(entry + 16, WORD_SIZE);
	}
	if (branch_filter_names_no_kind(parser->layout->branch_filter))
		forget_made_up_predictions(parser->draft);
	if (stated && has_branch_counters(parser) &&
	    cursor_items(parser->bytes, stated, WORD_SIZE, "branch counters"))
		description_omit(parser->description, "branch counters", stated);
}

static void read_registers(struct cursor *bytes, uint64_t mask, struct pebt_registers *registers,
			   uint64_t *values)
{
	registers->abi = cursor_u64(bytes, "register ABI");
	registers->mask = registers->abi ? mask : 0;
	for (unsigned i = 0; i < bit_count(registers->mask); i++)
		values[i] = cursor_u64(bytes, "register");
}

static void skip_payload(const struct parser *parser, uint64_t size, uint64_t empty_size,
			 const char *what)
{
	if (cursor_bytes(parser->bytes, size, what) && size > empty_size)
		description_omit(parser->description, what, 1);
}

static void read_user_stack(const struct parser *parser)
{
	uint64_t size = cursor_u64(parser->bytes, "user stack size");
	const uint8_t *bytes = cursor_bytes(parser->bytes, size, "user stack");
	uint64_t used =
		size ? min_u64(size, cursor_u64(parser->bytes, "user stack's used size")) : 0;

	parser->draft->user_stack = (struct pebt_bytes){ .data = bytes, .size = bytes ? used : 0 };
	parser->draft->fills_user_stack = used == size;
}

/* On x86, Linux has written that part of the weight since 6.3. */
static bool kernel_lacks_retire_latency(const struct description *description)
{
	struct word release = word_of(description->recording.kernel);
	const char *architecture = description->cpu.architecture;
	uint64_t major, minor;

	return architecture && strcmp(architecture, "x86_64") == 0 &&
	       word_to_number(word_split(&release, '.'), &major) &&
	       word_to_number(word_split(&release, '.'), &minor) &&
	       (major < 6 || (major == 6 && minor < 3));
}

static void read_latencies(const struct parser *parser)
{
	struct pebt_sample *sample = &parser->draft->sample;

	if (!has_field(parser, SAMPLE_WEIGHT_STRUCT)) {
		read_word(parser, SAMPLE_WEIGHT, "weight", PEBT_HAS_LATENCY, &sample->latency);
		return;
	}
	sample->latency = cursor_u32(parser->bytes, "latency");
	sample->instruction_latency = cursor_u16(parser->bytes, "instruction latency");
	sample->retire_latency = cursor_u16(parser->bytes, "retire latency");
	/* Where the CPU does not measure one, the kernel may leave stale bytes in its place. */
	if (sample->instruction_latency && cpu_lacks_instruction_latency(&parser->description->cpu))
		sample->instruction_latency = 0;
	if (sample->retire_latency && (cpu_lacks_retire_latency(&parser->description->cpu) ||
				       kernel_lacks_retire_latency(parser->description)))
		sample->retire_latency = 0;
	sample->has |= PEBT_HAS_LATENCY |
		       (sample->instruction_latency ? PEBT_HAS_INSTRUCTION_LATENCY : 0) |
		       (sample->retire_latency ? PEBT_HAS_RETIRE_LATENCY : 0);
}

static void read_details(const struct parser *parser)
{
	struct sample_draft *draft = parser->draft;
	struct pebt_sample *sample = &draft->sample;

	if (has_field(parser, SAMPLE_REGS_USER))
		read_registers(parser->bytes, parser->layout->user_register_mask,
			       &sample->user_registers, draft->user_registers);
	if (has_field(parser, SAMPLE_STACK_USER))
		read_user_stack(parser);
	read_latencies(parser);
	read_word(parser, SAMPLE_DATA_SRC, "data source", PEBT_HAS_DATA_SOURCE,
		  &sample->data_source);
	read_word(parser, SAMPLE_TRANSACTION, "transaction", PEBT_HAS_TRANSACTION,
		  &sample->transaction);
	if (has_field(parser, SAMPLE_REGS_INTR))
		read_registers(parser->bytes, parser->layout->register_mask, &sample->registers,
			       draft->registers);
	read_word(parser, SAMPLE_PHYS_ADDR, "physical address", PEBT_HAS_PHYSICAL_ADDRESS,
		  &sample->physical_address);
	read_word(parser, SAMPLE_CGROUP, "cgroup", PEBT_HAS_CGROUP, &sample->cgroup);
	read_word(parser, SAMPLE_DATA_PAGE_SIZE, "data page size", PEBT_HAS_DATA_PAGE_SIZE,
		  &sample->data_page_size);
	read_word(parser, SAMPLE_CODE_PAGE_SIZE, "code page size", PEBT_HAS_CODE_PAGE_SIZE,
		  &sample->code_page_size);
	if (has_field(parser, SAMPLE_AUX))
		skip_payload(parser, cursor_u64(parser->bytes, "AUX size"), 0, "AUX snapshots");
	if (has_field(parser, ~(uint64_t)SAMPLE_KNOWN_FIELDS) && cursor_left(parser->bytes))
		description_omit(parser->description, "sample fields from a newer kernel", 1);
}

/* BTS gives a branch's source as the IP, and its target as the data address. */
static void make_traced_branch(struct sample_draft *draft)
{
	struct pebt_sample *sample = &draft->sample;

	draft->branches[0] = (struct pebt_branch){ .from = sample->ip, .to = sample->data_address };
	sample->branch_count = 1;
	sample->has &= ~(uint32_t)PEBT_HAS_DATA_ADDRESS;
}

int perf_sample_decode(const struct perf_events *events, uint32_t event, struct perf_record *record,
		       struct sample_draft *draft, struct description *description,
		       struct pebt_error *err)
{
	const struct parser parser = {
		.bytes = &record->bytes,
		.events = events,
		.layout = &events->layouts.items[event],
		.draft = draft,
		.description = description,
	};
	struct pebt_sample *sample = sample_draft_start(draft);

	sample->event = event;
	sample->privilege = record->misc & MISC_PRIVILEGE_MASK;
	sample->exact = (record->misc & MISC_EXACT_IP) != 0;
	read_origin(&parser);
	if (has_field(&parser, SAMPLE_READ))
		perf_counters_decode(events, event, parser.bytes, draft);
	if (has_field(&parser, SAMPLE_CALLCHAIN))
		read_call_chain(&parser);
	if (has_field(&parser, SAMPLE_RAW))
		skip_payload(&parser, cursor_u32(parser.bytes, "raw size"), EMPTY_RAW_SIZE,
			     "raw and tracepoint payloads");
	if (has_field(&parser, SAMPLE_BRANCH_STACK))
		read_branches(&parser);
	read_details(&parser);
	if (parser.layout->is_branch_trace && sample->data_address)
		make_traced_branch(draft);
	return cursor_check(parser.bytes, err);
}
