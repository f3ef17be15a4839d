/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/translate.h"

#include "capture/step/supervisor/code_mappings.h"
#include "capture/step/translator/fragment_code.h"
#include "capture/step/translator/linking.h"
#include "symbols/isa/isa.h"

enum {
	MOST_STEPS = 4 * MAX_TRANSLATION_FRAGMENTS
};

/* The process can write to its mailbox at any time, so the work is done on copies. */
struct job {
	struct family *family;
	struct member *member;
	struct translation_request request;
	struct assembler assembler;
	struct known_mapping mapping;
	struct code_reader reader;

	/* Of the present fragment. */
	const struct mapped_function *function; /* NULL if its bounds are not known */
	enum hook hook;                         /* if the fragment begins a function that has one */
	struct source_fragment source;
	struct translation out;
};

static uint64_t file_offset(const struct known_mapping *mapping, uint64_t address)
{
	return address - mapping->span.address + mapping->offset;
}

/* Gives the address at which the fragment must end. */
static uint64_t find_function(struct job *job, uint64_t pc)
{
	const struct function_map *functions = job->mapping.functions;
	uint64_t offset = file_offset(&job->mapping, pc), end = UINT64_MAX;

	job->function = functions ? function_map_find(functions, offset, &end) : NULL;
	job->hook =
		job->function && job->function->entry == offset ? job->function->hook : HOOK_NONE;
	return saturating_add(pc, job->hook ? 1 : end - offset);
}

/* `passage` is zeroed unless the repertoire has the fragment. */
static void read_source(struct job *job, uint64_t pc, struct passage passage)
{
	struct repertoire *repertoire = job->family->repertoire;
	struct source_fragment *source = &job->source;
	struct code_reader reader = job->reader;

	reader.function_end = find_function(job, pc);
	if (repertoire_recall(repertoire, passage, &reader, source))
		return;
	source_fragment_read(source, &reader, pc);
	if (fragment_checks_limit(job->assembler.settings, source))
		source->needs_flags = source_fragment_needs_flags(source, &reader);
	if (passage.number && repertoire_takes(source))
		repertoire_keep(repertoire, passage.number, source);
}

/* Gives the fragment's id, or 0 on failure. */
static uint32_t add_record(struct job *job)
{
	const struct known_mapping *mapping = &job->mapping;
	struct code_records *records = &job->family->records;
	const struct mapped_function *function = job->function;
	uint64_t offset = file_offset(mapping, job->source.pc);
	struct span inlined = { .address = offset, .size = job->source.size };
	struct fragment_record record = { .mapping = mapping->number,
					  .function = FUNCTION_IS_UNBOUNDED };
	uint32_t id = 0;

	if (function)
		record.inlined_region = function_maps_find_inlined(job->family->function_maps,
								   mapping->functions, &inlined);
	record.inlined_offset = (uint32_t)(inlined.address - offset);
	pthread_mutex_lock(&records->lock);
	if (function)
		record.function = code_records_add_function(
			records,
			(struct function_record){
				.entry = { .address = job->source.pc - offset + function->entry,
					   .mapping = mapping->number },
				.region = function->region },
			function->flags, mapping->source);
	if (record.function != KEY_NONE)
		id = code_records_add_fragment(records, &job->source, record, mapping->source);
	pthread_mutex_unlock(&records->lock);
	return id;
}

/*
 * A hook is translated as a client request of no length. That moves the program's instruction,
 * whose probes would name another, so its fragment has only that one, and no probes.
 */
static void insert_hook(struct source_fragment *source)
{
	source->instructions[source->count++] = source->instructions[0];
	source->instructions[0] =
		(struct source_instruction){ .operation = OPERATION_CLIENT_REQUEST };
}

static void name_hook(struct translation *out, uint32_t first_exit, enum hook hook)
{
	for (struct exit *exit = out->exits + first_exit; exit < out->exits + out->exit_count;
	     exit++) {
		if (exit->kind == EXIT_CLIENT_REQUEST) {
			exit->kind = EXIT_HOOK;
			exit->target = hook;
		}
	}
}

static enum loss add_fragment(struct job *job)
{
	bool has_hook = job->hook && job->source.count, checks_itself = job->mapping.may_change;
	uint32_t id, first_exit = job->out.exit_count;

	if (has_hook)
		job->source.instructions->work = (struct instruction_work){ 0 };
	id = add_record(job);
	if (!id)
		return LOSS_MEMORY;
	if (id == job->request.known.id && checks_itself == job->request.known.checks_itself) {
		job->out.outcome = TRANSLATION_UNCHANGED;
		return LOSS_NONE;
	}
	job->assembler.fragment = job->request.fragment + job->out.fragment_count;
	job->assembler.has_own_r11 = false;
	if (here(&job->assembler) == CODE_PLACE)
		put_shared_search(&job->assembler);
	if (has_hook)
		insert_hook(&job->source);
	put_fragment(&job->assembler, &(struct fragment_plan){ .source = &job->source,
							       .id = id,
							       .checks_itself = checks_itself });
	if (has_hook)
		name_hook(&job->out, first_exit, job->hook);
	return LOSS_NONE;
}

/* A request with no mapping means that the code may have changed, so cached pages are dropped. */
static struct code_pages *pages_for(struct job *job)
{
	const struct member *member = job->member;
	struct family *family = job->family;

	if (!family->pages)
		family->pages = malloc(sizeof(*family->pages));
	if (family->pages && (!job->request.mapping || family->pages_owner != member))
		code_pages_forget(family->pages);
	family->pages_owner = family->pages ? member : NULL;
	return family->pages;
}

/*
 * Only the first instruction may reach into the next mapping. The job's then gets the end and the
 * changeability of both. Returns false if that instruction may not be run.
 */
static bool read_across(struct job *job, enum loss *loss)
{
	struct known_mapping *mapping = &job->mapping;
	struct code_reader *reader = &job->reader;
	const struct known_mapping *next;
	uint32_t number;

	*loss = code_mappings_find(job->family, job->member, reader->end, &number);
	if (!number)
		return false;
	next = &job->family->mappings.items[number - 1];
	reader->end = span_end(next->span);
	reader->may_change = mapping->may_change |= next->may_change;
	mapping->is_readable &= next->is_readable;
	mapping->code = 0;
	read_source(job, job->request.pc, (struct passage){ 0 });
	return true;
}

/*
 * The kernel knows a uprobe by its address, so a copy of its INT3 would kill the program. Like a
 * debugger's, such an INT3 lies in a page that is no longer the file's.
 */
static void refuse_what_cannot_be_copied(struct source_fragment *source,
					 const struct member *member,
					 const struct known_mapping *mapping)
{
	uint64_t breakpoint = source_fragment_breakpoint(source);
	/* Code that checks itself must be able to read itself. */
	enum loss loss = mapping->is_of_uprobes                         ? LOSS_BREAKPOINT
			 : mapping->may_change && !mapping->is_readable ? LOSS_UNREADABLE_CODE
									: LOSS_NONE;

	if (loss)
		*source = (struct source_fragment){ .pc = source->pc, .refusal = loss };
	else if (breakpoint && !mapping->is_anonymous && !mapping->may_change &&
		 member_has_own_page(member, breakpoint))
		source_fragment_refuse_last(source, LOSS_BREAKPOINT);
}

/* Notes that the process gets a passage. False if it has had it before, or memory runs out. */
static bool give(struct member *member, uint32_t passage)
{
	uint64_t bit = UINT64_C(1) << passage % 64;

	if (!array_extend(&member->passages, passage / 64 + 1) ||
	    member->passages.items[passage / 64] & bit)
		return false;
	member->passages.items[passage / 64] |= bit;
	return true;
}

static bool has_room_for_more(const struct translation *out)
{
	return out->fragment_count < MAX_TRANSLATION_FRAGMENTS &&
	       out->size < MAX_TRANSLATION_SIZE * 3 / 4 &&
	       out->mark_count < MAX_TRANSLATION_MARKS * 3 / 4 &&
	       out->exit_count < MAX_TRANSLATION_EXITS * 3 / 4;
}

/* False if it is left out, for the process to ask for. */
static bool add_passage(struct job *job, struct passage passage)
{
	struct translation *out = &job->out;
	uint32_t size = out->size, mark_count = out->mark_count, exit_count = out->exit_count;

	read_source(job, job->mapping.span.address + passage.offset, passage);
	refuse_what_cannot_be_copied(&job->source, job->member, &job->mapping);
	if (!repertoire_takes(&job->source) || add_fragment(job))
		return false;
	if (!job->assembler.has_overflowed)
		return true;
	job->assembler.has_overflowed = false;
	out->size = size;
	out->mark_count = mark_count;
	out->exit_count = exit_count;
	out->fragment_count--;
	return false;
}

/* Each request makes the process wait, and on a busy machine sleep. So this saves it the next ones.
 */
static void add_following_passages(struct job *job, struct passage passage)
{
	for (int steps = 0; passage.next && steps < MOST_STEPS && has_room_for_more(&job->out);
	     steps++) {
		passage = repertoire_passage(job->family->repertoire, passage.next);
		if (give(job->member, passage.number) && !add_passage(job, passage))
			break;
	}
}

/* `number` is the mapping's, and `passage` is zeroed if the present fragment is new. */
static void share_code(struct job *job, uint32_t number, struct passage passage)
{
	struct known_mapping *mapping = &job->family->mappings.items[number - 1];

	if (!passage.number)
		passage.number = mapping->last_passage = repertoire_add(
			job->family->repertoire, mapping->code,
			job->source.pc - mapping->span.address, mapping->last_passage);
	give(job->member, passage.number);
	if (!job->request.known.id && !job->assembler.has_overflowed)
		add_following_passages(job, passage);
}

static enum loss translate_code(struct job *job)
{
	struct family *family = job->family;
	const struct known_mapping *mapping = &job->mapping;
	uint64_t pc = job->request.pc;
	uint32_t number = job->request.mapping;
	enum loss loss = number ? LOSS_NONE : code_mappings_find(family, job->member, pc, &number);
	struct passage passage = { 0 };

	job->out.outcome = TRANSLATION_NO_CODE;
	if (!number || number > family->mappings.count)
		return loss;
	job->mapping = family->mappings.items[number - 1];
	job->reader =
		(struct code_reader){ .memory = job->member->memory,
				      .mapping = mapping->span,
				      .end = span_end(mapping->span),
				      .may_change = mapping->may_change,
				      .needs_work = settings_need_work(&family->orders->settings),
				      .pages = pages_for(job) };
	if (mapping->may_change || mapping->is_anonymous)
		job->reader.pages = NULL;
	job->out.mapping = (struct code_mapping){ .start = mapping->span.address,
						  .end = job->reader.end,
						  .number = number };
	if (!span_holds(mapping->span, pc))
		return LOSS_INSTRUCTION;
	if (mapping->code)
		passage = repertoire_find(family->repertoire, mapping->code,
					  pc - mapping->span.address);
	read_source(job, pc, passage);
	if (job->source.refusal == LOSS_UNREADABLE_CODE &&
	    job->reader.end - pc < MAX_INSTRUCTION_LENGTH && !read_across(job, &loss))
		return loss;
	refuse_what_cannot_be_copied(&job->source, job->member, mapping);
	job->out.outcome = TRANSLATION_MADE;
	loss = add_fragment(job);
	if (!loss && mapping->code && repertoire_takes(&job->source))
		share_code(job, number, passage);
	return loss;
}

enum loss translate(struct family *family, struct member *member, struct mailbox *mailbox)
{
	const size_t head_size = offsetof(struct translation, fragments);
	struct translation *answer = &mailbox->translation;
	struct job job;
	enum loss loss;

	job.family = family;
	job.member = member;
	job.request = mailbox->request;
	job.assembler = (struct assembler){ .out = &job.out,
					    .annex = family->annex,
					    .place = job.request.place,
					    .first_exit = job.request.first_exit,
					    .settings = &family->orders->settings };
	memset(&job.out, 0, head_size);
	loss = translate_code(&job);
	if (job.assembler.has_overflowed)
		return LOSS_INSTRUCTION;
	memcpy(answer, &job.out, head_size + job.out.fragment_count * sizeof(*job.out.fragments));
	memcpy(answer->code, job.out.code, job.out.size);
	memcpy(answer->marks, job.out.marks, job.out.mark_count * sizeof(*job.out.marks));
	memcpy(answer->exits, job.out.exits, job.out.exit_count * sizeof(*job.out.exits));
	return loss;
}
