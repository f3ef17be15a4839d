/* SPDX-License-Identifier: MIT */
#include "random_records.h"

#include "base/numbers.h"
#include "format/columns/schema.h"
#include "model/events.h"
#include "random.h"
#include "tap.h"

#define BELOW(limit) random_below(&generator->random, limit)
#define VALUE() random_value(&generator->random)

static struct pebt_frame random_place(struct generator *generator)
{
	const struct pebt_mapping *mapping =
		BELOW(8) ? &generator->mappings[BELOW(RANDOM_MAPPINGS)] : NULL;

	if (!mapping || (generator->is_wild && !BELOW(4)))
		return (struct pebt_frame){ BELOW(4) ? VALUE() : 0, mapping };
	return (struct pebt_frame){ mapping->start + BELOW(1000), mapping };
}

static struct pebt_branch random_branch(struct generator *generator)
{
	struct pebt_frame from = random_place(generator), to = random_place(generator);

	return (struct pebt_branch){ from.address, to.address, 0, from.mapping, to.mapping };
}

struct generator *generator_create(uint64_t seed)
{
	struct generator *generator = calloc(1, sizeof(*generator));

	CHECK(generator);
	generator->random = seed << 32;
	generator->is_wild = seed % 2;
	generator->events_in_use = seed % 4 ? RANDOM_EVENTS : 1;
	generator->fixed_period = seed % 4 ? 0 : 1000;
	for (size_t i = 0; i < RANDOM_MAPPINGS; i++) {
		struct pebt_mapping *mapping = &generator->mappings[i];

		/* Half of them differ from the one before in their start only. */
		if (i % 2) {
			*mapping = mapping[-1];
		} else {
			mapping->length = VALUE();
			mapping->offset = VALUE();
			mapping->object = 1 + BELOW(RANDOM_OBJECTS);
			mapping->flags = BELOW(8);
		}
		mapping->start = VALUE();
	}
	for (size_t i = 0; i < RANDOM_BRANCHES; i++)
		generator->branches[i] = random_branch(generator);
	return generator;
}

const char *random_text(struct generator *generator)
{
	size_t length = BELOW(12);
	char *text = arena_alloc(&generator->arena, length + 1);

	CHECK(text);
	for (size_t i = 0; i < length; i++)
		text[i] = (char)(1 + BELOW(255));
	return BELOW(5) ? text : NULL;
}

static void random_fact(struct generator *generator, struct pebt_fact *fact)
{
	fact->origin = BELOW(3);
	fact->value = VALUE();
}

static void random_cpu(struct generator *generator, struct description *description)
{
	struct pebt_cpu *cpu = &description->cpu;
	struct pebt_core_type *type = description_core_type(description, "cpu_atom");
	struct pebt_fact *facts[] = { &cpu->family,
				      &cpu->model,
				      &cpu->stepping,
				      &cpu->count,
				      &cpu->pebs_format,
				      &cpu->pebs_groups,
				      &cpu->pebs_trap,
				      &cpu->lbr_format,
				      &cpu->lbr_depth,
				      &cpu->perf_capabilities,
				      &cpu->tsc_zero,
				      &cpu->tsc_mult,
				      &cpu->tsc_shift,
				      &type->lbr_depth,
				      &type->perf_capabilities };
	const char **texts[] = { &cpu->architecture, &cpu->vendor, &cpu->brand, &cpu->identifier,
				 &type->cpus };

	for (size_t i = 0; i < COUNT_OF(facts); i++)
		random_fact(generator, facts[i]);
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i] = random_text(generator);
}

static void random_event(struct generator *generator, struct pebt_event *event)
{
	uint64_t *words[] = { &event->config,      &event->config1,   &event->config2,
			      &event->period,      &event->frequency, &event->time_enabled,
			      &event->time_running };
	uint32_t *numbers[] = { &event->type, &event->precision, &event->privilege, &event->group };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		*words[i] = VALUE();
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		*numbers[i] = (uint32_t)VALUE();
	event->name = random_text(generator);
	event->core_type = random_text(generator);
	event->branch_source = PEBT_BRANCHES_STACK;
	event->branch_filter = BRANCH_FILTER_ANY | BELOW(4);
	event->perf_attr = (struct pebt_bytes){ (const uint8_t *)"an\0attr", BELOW(8) };
}

void random_description(struct generator *generator, struct description *description)
{
	struct pebt_recording *recording = &description->recording;
	const char **texts[] = { &recording->source, &recording->tool, &recording->command,
				 &recording->host, &recording->kernel };

	store_le(recording->id, random_word(&generator->random), sizeof(uint64_t));
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i] = random_text(generator);
	recording->flags = 2 * BELOW(100) & ~(uint32_t)PEBT_RECORDING_REDACTED;
	recording->time_origin = VALUE();
	recording->start_time = VALUE();
	random_cpu(generator, description);
	for (int i = 0; i < RANDOM_EVENTS; i++)
		random_event(generator, description_add_event(description));
}

/* Branch 0 can be followed by any other, the next few by some, and the rest by one or two. */
static size_t next_branch(struct generator *generator, size_t current)
{
	static const uint32_t fan_outs[] = { RANDOM_BRANCHES, 100, 10, 3 };

	if (!BELOW(4))
		return current % 2 ? current : current / 2 % COUNT_OF(fan_outs);
	return (current * 7 + BELOW(current < COUNT_OF(fan_outs) ? fan_outs[current] : 1)) %
	       RANDOM_BRANCHES;
}

static uint32_t random_length(struct generator *generator, uint32_t usual)
{
	if (!BELOW(4))
		return 0;
	return generator->is_wild && !BELOW(400) ? PEBT_MAX_LIST : BELOW(usual);
}

static void random_stack(struct generator *generator, struct sample_draft *draft)
{
	size_t current = BELOW(RANDOM_BRANCHES);

	draft->sample.branch_count = random_length(generator, 70);
	for (size_t i = draft->sample.branch_count; i-- > 0;
	     current = next_branch(generator, current)) {
		uint64_t cycles = BELOW(20) ? BELOW(8) : (uint16_t)VALUE();
		uint64_t flags = current % 3 ? BELOW(3) | cycles << PEBT_BRANCH_CYCLES_SHIFT : 0;
		bool wild = generator->is_wild && !BELOW(10);

		draft->branches[i] = wild ? random_branch(generator) : generator->branches[current];
		draft->branches[i].flags = wild ? VALUE() : flags;
	}
}

static void random_lists(struct generator *generator, struct sample_draft *draft)
{
	struct pebt_sample *sample = &draft->sample;

	sample->frame_count = random_length(generator, 6);
	for (size_t i = 0; i < sample->frame_count; i++)
		draft->frames[i] = random_place(generator);
	sample->counter_count = random_length(generator, 3);
	for (size_t i = 0; i < sample->counter_count; i++) {
		draft->counters[i].event = BELOW(RANDOM_EVENTS);
		draft->counters[i].id = BELOW(4);
		draft->counters[i].value =
			generator->is_wild ? VALUE() : generator->time * draft->counters[i].id;
		draft->counters[i].lost = BELOW(2);
	}
	sample->registers.abi = BELOW(3);
	sample->registers.mask = BELOW(8) ? 0 : VALUE();
	sample->user_registers.abi = BELOW(3);
	sample->user_registers.mask = BELOW(8) ? 0 : VALUE();
	for (size_t i = 0; i < COUNT_OF(draft->registers); i++) {
		draft->registers[i] = generator->is_wild ? VALUE() : (i << 40) + generator->time;
		draft->user_registers[i] = ~draft->registers[i];
	}
}

static void random_ip(struct generator *generator, struct pebt_sample *sample)
{
	struct pebt_frame ip = random_place(generator), data = random_place(generator);

	if (sample->branch_count && BELOW(3)) {
		const struct pebt_branch *near =
			&sample->branches[BELOW(2) ? 0 : sample->branch_count - 1];

		ip = BELOW(2) ? (struct pebt_frame){ near->from, near->from_mapping }
			      : (struct pebt_frame){ near->to, near->to_mapping };
		ip.address += (uint64_t)BELOW(20) - 5;
	}
	sample->ip = ip.address;
	sample->ip_mapping = ip.mapping;
	sample->data_address = data.address;
	sample->data_mapping = data.mapping;
}

struct pebt_sample *random_sample(struct generator *generator)
{
	static const char *const names[] = { NULL, "", "worker", "\xff\n" };
	struct pebt_sample *s = sample_draft_start(&generator->draft);
	uint64_t *words[] = { &s->time,           &s->period,
			      &s->hw_index,       &s->physical_address,
			      &s->data_source,    &s->raw_data_source,
			      &s->latency,        &s->instruction_latency,
			      &s->retire_latency, &s->transaction,
			      &s->counter_mask,   &s->tsc,
			      &s->repeat,         &s->data_page_size,
			      &s->code_page_size, &s->cgroup,
			      &s->time_enabled,   &s->time_running,
			      &s->region,         &s->calls };

	generator->time += 1000 + BELOW(10);
	s->event = BELOW(generator->events_in_use);
	s->has = generator->is_wild ? (uint32_t)random_word(&generator->random) & known_sample_bits
				    : known_sample_bits;
	s->cpu = generator->is_wild ? (uint32_t)VALUE() : 1;
	s->pid = (int32_t)BELOW(3) - 1;
	s->tid = generator->is_wild ? (int32_t)VALUE() : s->pid;
	s->privilege = generator->is_wild ? (uint32_t)VALUE() : PEBT_PRIVILEGE_USER;
	s->exact = BELOW(2);
	s->comm = names[generator->is_wild ? BELOW(COUNT_OF(names)) : 2];
	for (size_t i = 0; i < COUNT_OF(words); i++)
		*words[i] = generator->is_wild
				    ? VALUE()
				    : generator->time * (i % 3) + ((uint64_t)s->pid << i % 2 * 30);
	if (generator->fixed_period) {
		s->period = generator->fixed_period;
		s->has &= ~(uint32_t)PEBT_HAS_REPEAT;
	}
	random_stack(generator, &generator->draft);
	random_lists(generator, &generator->draft);
	random_ip(generator, s);
	return s;
}

struct pebt_sideband random_sideband(struct generator *generator)
{
	struct pebt_sideband s = { .size = sizeof(s) };
	uint64_t *words[] = { &s.time,       &s.start, &s.length,       &s.offset,      &s.inode,
			      &s.generation, &s.count, &s.time_enabled, &s.time_running };
	uint32_t *numbers[] = { &s.flags,     &s.cpu,          &s.protection,
				&s.map_flags, &s.device_major, &s.device_minor };
	int32_t *ids[] = { &s.pid, &s.tid, &s.parent_pid, &s.parent_tid };

	s.type = generator->is_wild && !BELOW(9) ? (uint32_t)VALUE() : BELOW(15);
	s.has = BELOW(16);
	s.event = BELOW(RANDOM_EVENTS);
	s.name = random_text(generator);
	s.object = BELOW(RANDOM_OBJECTS + 1);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		*words[i] =
			generator->is_wild ? VALUE() : (uint64_t)(i % 2 ? s.type : s.object) << 40;
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		*numbers[i] = (uint32_t)VALUE();
	for (size_t i = 0; i < COUNT_OF(ids); i++)
		*ids[i] = (int32_t)VALUE();
	return s;
}
