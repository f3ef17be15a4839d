/* SPDX-License-Identifier: MIT */
#include "capture/step/inbox.h"

#include <errno.h>
#include <inttypes.h>

#include "base/cursor.h"
#include "base/error.h"
#include "base/numbers.h"
#include "capture/step/channel/messages.h"
#include "capture/step/supervisor/sandbox.h"
#include "model/data_source.h"
#include "model/mappings.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): each text has its index. */
static const char *const loss_texts[LOSS_COUNT] = {
	[LOSS_INSTRUCTION] = "it has an instruction that cannot be translated",
	[LOSS_UNKNOWN_INSTRUCTION] =
		"it has an instruction that Zydis cannot decode; with --isa x86-64-v3, libraries "
		"choose older ones",
	[LOSS_UNREADABLE_CODE] = "it has code that cannot be read",
	[LOSS_BREAKPOINT] = "its code has a uprobe or a breakpoint",
	[LOSS_GS] = "it uses the GS register",
	[LOSS_RESTARTABLE_SEQUENCE] = "it has a restartable sequence that cannot be translated",
	[LOSS_DEBUGGING] = "it is being debugged",
	[LOSS_SANDBOX] = "it puts itself into a sandbox",
	[LOSS_FORBIDDEN_CALL] = "its seccomp filter forbids a system call that the recording needs",
	[LOSS_UNKNOWN_FILTER] = "it has a seccomp filter, which might kill it for the recording's "
				"system calls; only root, outside any filter, can check that",
	[LOSS_WRITABLE_CODE] = "memory that is both writable and executable is forbidden to it "
			       "(as by MemoryDenyWriteExecute)",
	[LOSS_PRIVILEGED] = "it runs a program that gains privileges",
	[LOSS_32_BIT] = "it is a 32-bit program",
	[LOSS_UNREACHABLE] = "ptrace or /proc cannot reach it",
	[LOSS_MEMORY] = "there is no room for its code cache (see ulimit -v, -d, -f and -u)",
	[LOSS_NEEDS_MEMORY] =
		"it needs the room that its code cache took (see ulimit -v, -d and -l)",
	[LOSS_FILES] = "no file descriptor is free for its counts (see ulimit -n)",
	[LOSS_KILLED_LODGER] = "a child that shared its memory was killed",
	[LOSS_RECORDED] = "it is being recorded already",
	[LOSS_OUTLIVED] = "it outlives the command",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static bool read_struct(struct cursor *bytes, void *to, size_t size)
{
	const uint8_t *from = cursor_bytes(bytes, size, "message");

	if (from)
		memcpy(to, from, size);
	return from;
}

static int check_outcome(const struct message *message, struct cursor body, struct pebt_error *err)
{
	int cause = 0;

	read_struct(&body, &cause, sizeof(cause));
	errno = cause;
	if (message->value == LOSS_UNREACHABLE)
		return error_errno(
			err,
			"ptrace is not allowed on process %d (see kernel.yama.ptrace_scope, or "
			"the container's rules; a debugger must let go first)",
			message->thread.pid);
	if (message->value == LOSS_FORBIDDEN_CALL)
		return error_set(
			err, PEBT_EUNSUPPORTED, "process %d cannot be recorded in software: %s, %s",
			message->thread.pid, loss_texts[message->value], sandbox_call_name(cause));
	return message->value ? error_set(err, PEBT_EUNSUPPORTED,
					  "process %d cannot be recorded in software: %s",
					  message->thread.pid, loss_texts[message->value])
			      : 0;
}

static int take_loss(struct inbox *inbox, const struct message *message, struct pebt_error *err)
{
	struct sideband_draft draft;

	if (!inbox->losses[message->value]++)
		note(inbox->ingest->notes, "%sprocess %d (%s) runs on unrecorded: %s",
		     message->kind == MESSAGE_LOST_CHILD ? "a child of " : "", message->thread.pid,
		     message->thread.name, loss_texts[message->value]);
	description_omit(&inbox->ingest->description, ESCAPED_PROCESSES, 1);
	sideband_draft_start(&draft, PEBT_LOST)->count = 1;
	return ingest_sideband(inbox->ingest, &draft, err);
}

static int take_sideband(struct inbox *inbox, const struct message *message, struct cursor body,
			 struct pebt_error *err)
{
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, 0);
	int ret;

	read_struct(&body, record, sizeof(*record));
	if (cursor_left(&body))
		*(record->type == PEBT_MAP ? &draft.object.path : &record->name) =
			cursor_string(&body, "name");
	ret = ingest_sideband(inbox->ingest, &draft, err);
	if (ret < 0 || record->type != PEBT_MAP)
		return ret;
	if (record->protection & PROTECTION_EXECUTE && inbox->counts_all_code)
		embedder_read_ahead(inbox->ingest->embedder, record->object);
	if (!array_extend(&inbox->mappings, message->value + 1))
		return error_no_memory(err);
	inbox->mappings.items[message->value] = mapping_from_draft(&draft);
	return 0;
}

static const struct pebt_mapping *mapping_of(const struct inbox *inbox, struct code_address at)
{
	if (at.mapping == SYSTEM_CALLS_MAPPING)
		return &inbox->system_calls.mapping;
	return at.mapping && at.mapping < inbox->mappings.count ? &inbox->mappings.items[at.mapping]
								: NULL;
}

static bool is_dropped(const struct inbox *inbox, uint32_t region)
{
	return region < inbox->regions.count &&
	       inbox->regions.items[region].state == REGION_DROPPED;
}

static void set_region(const struct inbox *inbox, struct pebt_sample *sample, uint32_t region)
{
	sample->region = region < inbox->regions.count ? inbox->regions.items[region].number : 0;
	sample->has |= sample->region ? PEBT_HAS_REGION : 0;
}

static struct pebt_sample *start_sample(struct inbox *inbox, const struct message *message,
					uint64_t period)
{
	struct pebt_sample *sample = sample_draft_start(inbox->draft);

	sample->has = PEBT_HAS_THREAD | PEBT_HAS_PERIOD | (message->time ? PEBT_HAS_TIME : 0);
	sample->time = message->time;
	sample->pid = message->thread.pid;
	sample->tid = message->thread.tid;
	sample->comm = message->thread.name;
	sample->privilege = PEBT_PRIVILEGE_USER;
	sample->period = period;
	set_region(inbox, sample, message->region);
	inbox->has_samples = true;
	return sample;
}

static void set_ip(const struct inbox *inbox, struct pebt_sample *sample, struct code_address at)
{
	sample->has |= PEBT_HAS_IP;
	sample->ip = at.address;
	sample->ip_mapping = mapping_of(inbox, at);
}

static struct pebt_branch resolve(const struct inbox *inbox, const struct step_branch *branch)
{
	return (struct pebt_branch){ .from = branch->from.address,
				     .to = branch->to.address,
				     .flags = branch->flags,
				     .from_mapping = mapping_of(inbox, branch->from),
				     .to_mapping = mapping_of(inbox, branch->to) };
}

static struct pebt_frame frame_at(const struct inbox *inbox, struct code_address at)
{
	return (struct pebt_frame){ .address = at.address, .mapping = mapping_of(inbox, at) };
}

static int take_stack(struct inbox *inbox, const struct message *message, struct cursor body,
		      struct pebt_error *err)
{
	struct pebt_sample *sample = start_sample(inbox, message, message->value);
	struct step_branch branch = { 0 };
	struct code_address site;
	uint32_t count;

	for (size_t i = 1; i <= message->frame_count && read_struct(&body, &site, sizeof(site));
	     i++)
		inbox->draft->frames[i] = frame_at(inbox, site);
	count = (uint32_t)min_u64(cursor_left(&body) / sizeof(branch), PEBT_MAX_LIST);
	for (size_t age = count; age-- > 0 && read_struct(&body, &branch, sizeof(branch));)
		inbox->draft->branches[age] = resolve(inbox, &branch);
	sample->branch_count = inbox->keeps_stacks ? count : 0;
	set_ip(inbox, sample, branch.to);
	inbox->draft->frames[0] = frame_at(inbox, branch.to);
	sample->frame_count = message->frame_count ? message->frame_count + 1 : 0;
	return ingest_resolved_sample(inbox->ingest, sample, err);
}

static int take_branches(struct inbox *inbox, const struct message *message, struct cursor body,
			 struct pebt_error *err)
{
	struct pebt_sample *sample = start_sample(inbox, message, 1);
	int ret = 0;

	sample->exact = true;
	sample->branch_count = 1;
	for (struct step_branch branch; ret == 0 && read_struct(&body, &branch, sizeof(branch));) {
		inbox->draft->branches[0] = resolve(inbox, &branch);
		set_ip(inbox, sample, branch.from.address ? branch.from : branch.to);
		ret = ingest_resolved_sample(inbox->ingest, sample, err);
	}
	return ret;
}

static int take_ranges(struct inbox *inbox, const struct message *message, struct cursor body,
		       struct pebt_error *err)
{
	struct pebt_sample *sample = start_sample(inbox, message, 1);
	int ret = 0;

	sample->has |= PEBT_HAS_REPEAT;
	sample->branch_count = 2;
	for (struct counted_range range; ret == 0 && read_struct(&body, &range, sizeof(range));) {
		inbox->draft->branches[0] = resolve(inbox, &range.end);
		inbox->draft->branches[1] = resolve(inbox, &range.start);
		sample->repeat = range.count;
		ret = ingest_resolved_sample(inbox->ingest, sample, err);
	}
	return ret;
}

/* For a sample of true counts, whose work lies at this address. */
static int ingest_count(struct inbox *inbox, struct pebt_sample *sample, struct code_address at,
			struct pebt_error *err)
{
	bool is_system_call = at.mapping == SYSTEM_CALLS_MAPPING;
	int ret = is_system_call ? system_call_object_use(&inbox->system_calls, inbox->ingest,
							  at.address, err)
				 : 0;

	sample->privilege = is_system_call ? PEBT_PRIVILEGE_KERNEL : PEBT_PRIVILEGE_USER;
	return ret < 0 ? ret : ingest_resolved_sample(inbox->ingest, sample, err);
}

static int take_instructions(struct inbox *inbox, const struct message *message, struct cursor body,
			     struct pebt_error *err)
{
	struct pebt_sample *sample = start_sample(inbox, message, 1);
	struct code_address at = { .mapping = message->mapping };
	struct counted_address counts[MOST_COUNTS];
	/* Each system call has a name to add. */
	size_t most = at.mapping == SYSTEM_CALLS_MAPPING ? 1 : COUNT_OF(counts), count;
	int ret = 0;

	sample->event = inbox->events.of_cost[message->value];
	sample->has |= PEBT_HAS_REPEAT;
	sample->exact = true;
	while (ret == 0 && (count = min_u64(cursor_left(&body) / sizeof(*counts), most)) &&
	       read_struct(&body, counts, count * sizeof(*counts))) {
		at.address = counts->address;
		sample->repeat = counts->count;
		set_ip(inbox, sample, at);
		ret = ingest_count(inbox, sample, at, err);
		if (ret == 0)
			ret = writer_put_counts(inbox->ingest->writer, sample, counts + 1,
						count - 1, err);
	}
	return ret;
}

/* A line that a prefetcher has asked for is found on its way in. */
static int take_access(struct inbox *inbox, const struct message *message, struct cursor body,
		       struct pebt_error *err)
{
	struct pebt_sample *sample = start_sample(inbox, message, MISS_SAMPLE_PERIOD);
	struct sampled_access access = { 0 };
	struct data_source source = { .level = LEVEL_FILL_BUFFER };

	read_struct(&body, &access, sizeof(access));
	if (access.work < WORK_PREFETCH_FROM_CACHE)
		source.level = access.work == WORK_L2_HIT   ? LEVEL_L2
			       : access.work == WORK_L3_HIT ? LEVEL_L3
							    : LEVEL_RAM;
	source.is_store = access.is_store;
	sample->event = inbox->events.of_accesses;
	sample->has |= PEBT_HAS_DATA_ADDRESS | PEBT_HAS_DATA_SOURCE | PEBT_HAS_LATENCY;
	sample->exact = true;
	set_ip(inbox, sample, access.at);
	sample->data_address = access.data.address;
	sample->data_mapping = mapping_of(inbox, access.data);
	sample->data_source = data_source_encode(source);
	sample->latency = work_prices[access.work].cycles;
	return ingest_resolved_sample(inbox->ingest, sample, err);
}

static int take_work(struct inbox *inbox, struct cursor body)
{
	for (uint64_t *sum = inbox->work, count; read_struct(&body, &count, sizeof(count));)
		*sum++ += count;
	return 0;
}

/* The chain grows from the end of the list towards its start, so a context adds to its caller's. */
struct chain {
	struct pebt_frame *first;
	struct code_address entry;
	bool is_whole;
};

static void prepend(const struct inbox *inbox, struct chain *chain, struct code_address at)
{
	chain->is_whole &= chain->first > inbox->draft->frames + 1;
	if (chain->is_whole)
		*--chain->first = frame_at(inbox, at);
}

/* Gives the frames outside the context's own. */
static struct chain chain_of(const struct inbox *inbox, const struct counted_context *context,
			     const struct chain *caller)
{
	struct chain chain = caller ? *caller
				    : (struct chain){ .first = inbox->draft->frames + PEBT_MAX_LIST,
						      .is_whole = true };

	if (context->kind == CONTEXT_CUT)
		prepend(inbox, &chain, (struct code_address){ .address = PEBT_CHAIN_CUT });
	/*
	 * Where no one site is known, the caller's entry stands in. It is made to read as a return
	 * address.
	 */
	if (context->site.address)
		prepend(inbox, &chain, context->site);
	else if (chain.entry.mapping)
		prepend(inbox, &chain,
			(struct code_address){ .address = chain.entry.address + 1,
					       .mapping = chain.entry.mapping });
	if (context->kind == CONTEXT_FOLD)
		prepend(inbox, &chain, (struct code_address){ .address = PEBT_CHAIN_FOLD });
	chain.entry = context->kind == CONTEXT_MERGED
			      ? (struct code_address){ .address = PEBT_CHAIN_MERGED }
			      : context->entry;
	return chain;
}

/* A call that costs nothing is still kept by the two events that show the whole call graph. */
static bool is_stored(const struct counted_context *context, enum cost cost)
{
	return context->costs.of[cost] > 0 || (context->calls && cost <= COST_CYCLES &&
					       context->entry.mapping != SYSTEM_CALLS_MAPPING);
}

/* A context that is too deep for a sample is counted with its outer callers alone. */
static int take_contexts(struct inbox *inbox, const struct message *message, struct cursor body,
			 enum cost cost, struct pebt_error *err)
{
	struct pebt_sample *sample = start_sample(inbox, message, 1);
	ARRAY(struct chain) chains = { 0 };
	int ret = 0;

	sample->event = inbox->events.of_cost[cost];
	sample->has |= PEBT_HAS_REPEAT | PEBT_HAS_CALLS;
	for (struct counted_context context;
	     ret == 0 && read_struct(&body, &context, sizeof(context));) {
		struct chain *chain;

		if (!array_extend(&chains, context.depth + 1)) {
			ret = error_no_memory(err);
			break;
		}
		chain = &chains.items[context.depth];
		*chain = chain_of(inbox, &context, context.depth ? chain - 1 : NULL);
		if (!is_stored(&context, cost) || is_dropped(inbox, context.region))
			continue;
		chain->first[-1] = frame_at(
			inbox, chain->is_whole
				       ? chain->entry
				       : (struct code_address){ .address = PEBT_CHAIN_MERGED });
		sample->frames = chain->first - 1;
		sample->frame_count =
			(uint32_t)(inbox->draft->frames + PEBT_MAX_LIST - sample->frames);
		sample->repeat = context.costs.of[cost] > 0 ? (uint64_t)context.costs.of[cost] : 0;
		sample->calls = chain->is_whole ? context.calls : 0;
		set_region(inbox, sample, context.region);
		ret = ingest_count(inbox, sample, chain->entry, err);
	}
	array_free(&chains);
	return ret;
}

static int take_all_contexts(struct inbox *inbox, const struct message *message, struct cursor body,
			     struct pebt_error *err)
{
	int ret = 0;

	for (enum cost cost = 0; ret == 0 && cost < COST_COUNT; cost++)
		if (cost == COST_INSTRUCTIONS || inbox->events.of_cost[cost])
			ret = take_contexts(inbox, message, body, cost, err);
	return ret;
}

static int take_inlined(struct inbox *inbox, struct cursor body)
{
	struct description *description = &inbox->ingest->description;

	if (!description_omitted(description, INLINED_REGIONS))
		note(inbox->ingest->notes,
		     "%s was also inlined, and that copy ran unrecorded; keep the compiler from "
		     "inlining it, or name its caller",
		     cursor_string(&body, "name"));
	description_omit(description, INLINED_REGIONS, 1);
	return 0;
}

static int take_region(struct inbox *inbox, const struct message *message, struct cursor body,
		       struct pebt_error *err)
{
	struct description *description = &inbox->ingest->description;
	struct known_region *region = &inbox->regions.items[message->region];
	uint32_t parent = message->value ? inbox->regions.items[message->value].number : 0;
	const char *name = cursor_left(&body) ? cursor_string(&body, "name") : NULL;
	const char *path =
		name ? arena_printf(&description->arena, "%" PRIu32 " %s", parent, name) : NULL;

	region->state = !name || strcmp(name, REGION_LEFT_OUT) == 0 ? REGION_DROPPED
			: strcmp(name, REGION_OF_NO_BENCHMARK) == 0 ? REGION_IN_RESERVE
								    : REGION_NAMED;
	if (region->state != REGION_NAMED)
		return 0;
	region->number = path ? string_table_add(&inbox->region_paths, path) + 1 : 0;
	if (!region->number)
		return error_no_memory(err);
	if (region->number > description->regions.count &&
	    !description_add_region(description, name, parent))
		return error_no_memory(err);
	return 0;
}

static int take_message(struct inbox *inbox, const struct message *message, struct cursor body,
			struct pebt_error *err)
{
	switch (message->kind) {
	case MESSAGE_OUTCOME:
		inbox->outcomes++;
		return check_outcome(message, body, err);
	case MESSAGE_LOSS:
	case MESSAGE_LOST_CHILD:
		return take_loss(inbox, message, err);
	case MESSAGE_FAILURE:
		description_omit(&inbox->ingest->description, FAILED_PROCESSES, 1);
		return 0;
	case MESSAGE_SIDEBAND:
		return take_sideband(inbox, message, body, err);
	case MESSAGE_REGION:
		return take_region(inbox, message, body, err);
	case MESSAGE_ENTRIES:
		inbox->ingest->description.regions
			.items[inbox->regions.items[message->region].number - 1]
			->entries += message->value;
		return 0;
	case MESSAGE_INLINED:
		return take_inlined(inbox, body);
	case MESSAGE_CONTEXTS:
		return take_all_contexts(inbox, message, body, err);
	case MESSAGE_ACCESS:
		return take_access(inbox, message, body, err);
	case MESSAGE_WORK:
		return take_work(inbox, body);
	case MESSAGE_STACK:
		return take_stack(inbox, message, body, err);
	case MESSAGE_BRANCHES:
		return take_branches(inbox, message, body, err);
	case MESSAGE_RANGES:
		return take_ranges(inbox, message, body, err);
	default:
		return take_instructions(inbox, message, body, err);
	}
}

/* False if the next message is still incomplete. */
static bool next_message(struct cursor *bytes, struct message *message, struct cursor *body)
{
	if (!read_struct(bytes, message, sizeof(*message)))
		return false;
	*body = cursor_over(cursor_bytes(bytes, message->size, "message"), message->size);
	return cursor_ok(bytes);
}

int inbox_find_outcome(const struct inbox *inbox, struct pebt_error *err)
{
	struct cursor bytes = cursor_over(inbox->bytes.data, inbox->bytes.size), body;
	struct message message;

	while (next_message(&bytes, &message, &body))
		if (message.kind == MESSAGE_OUTCOME)
			return message.value ? check_outcome(&message, body, err) : 1;
	return 0;
}

static int take_held(struct inbox *inbox, struct known_region *region, struct pebt_error *err)
{
	struct cursor bytes = cursor_over(region->held.data, region->held.size), body;
	struct message message;
	int ret = region->held.failed ? error_no_memory(err) : 0;

	while (ret == 0 && region->state == REGION_NAMED && next_message(&bytes, &message, &body))
		ret = take_message(inbox, &message, body, err);
	buffer_free(&region->held);
	return ret;
}

static int take_or_hold(struct inbox *inbox, const struct message *message, struct cursor body,
			struct pebt_error *err)
{
	struct known_region *region;
	int ret = 0;

	if (!array_extend(&inbox->regions, message->region + 1))
		return error_no_memory(err);
	region = &inbox->regions.items[message->region];
	if (!message->region || message->kind == MESSAGE_REGION || region->state == REGION_NAMED) {
		ret = take_message(inbox, message, body, err);
	} else if (region->state != REGION_DROPPED) {
		buffer_put(&region->held, message, sizeof(*message));
		buffer_put(&region->held, body.data, body.size);
	}
	return ret == 0 && message->kind == MESSAGE_REGION && region->state != REGION_IN_RESERVE
		       ? take_held(inbox, region, err)
		       : ret;
}

int inbox_ingest(struct inbox *inbox, struct pebt_error *err)
{
	struct cursor bytes = cursor_over(inbox->bytes.data, inbox->bytes.size), body;
	struct message message;
	size_t done = 0;
	int ret = 0;

	while (ret == 0 && next_message(&bytes, &message, &body)) {
		done = bytes.position;
		ret = take_or_hold(inbox, &message, body, err);
	}
	buffer_drop_front(&inbox->bytes, done);
	return ret;
}

int inbox_finish(struct inbox *inbox, struct pebt_error *err)
{
	int ret = 0;

	array_each (region, &inbox->regions) {
		if (ret < 0 || region->state != REGION_IN_RESERVE ||
		    inbox->ingest->description.regions.count)
			continue;
		region->state = REGION_NAMED;
		ret = take_held(inbox, region, err);
	}
	return ret;
}

void inbox_free(struct inbox *inbox)
{
	buffer_free(&inbox->bytes);
	array_free(&inbox->mappings);
	array_each (region, &inbox->regions)
		buffer_free(&region->held);
	array_free(&inbox->regions);
	string_table_free(&inbox->region_paths);
	free(inbox->draft);
}
