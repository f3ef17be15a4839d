/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/translate.h"

#include "capture/step/supervisor/code_mappings.h"
#include "capture/step/translator/fragment_code.h"
#include "capture/step/translator/linking.h"
#include "symbols/isa/isa.h"

/* The process can write to its mailbox at any time, so the work is done on copies. */
struct job {
	struct family *family;
	struct translation_request request;
	struct assembler assembler;
	const struct mapped_function *function; /* NULL if its bounds are not known */
	enum hook hook;                         /* if the fragment begins a function that has one */
	struct source_fragment source;
	struct translation out;
};

static uint64_t file_offset(const struct known_mapping *mapping, uint64_t address)
{
	return address - mapping->span.address + mapping->offset;
}

static void find_function(struct job *job, const struct known_mapping *mapping,
			  struct code_reader *reader)
{
	uint64_t offset = file_offset(mapping, job->request.pc), end = UINT64_MAX;

	job->function =
		mapping->functions ? function_map_find(mapping->functions, offset, &end) : NULL;
	job->hook =
		job->function && job->function->entry == offset ? job->function->hook : HOOK_NONE;
	reader->function_end = saturating_add(job->request.pc, job->hook ? 1 : end - offset);
}

/* Gives the fragment's id, or 0 on failure. */
static uint32_t add_record(struct job *job, const struct known_mapping *mapping)
{
	struct code_records *records = &job->family->records;
	const struct mapped_function *function = job->function;
	uint64_t offset = file_offset(mapping, job->request.pc);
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
				.entry = { .address = job->request.pc - offset + function->entry,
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

static void name_hook(struct translation *out, enum hook hook)
{
	for (struct exit *exit = out->exits; exit < out->exits + out->exit_count; exit++) {
		if (exit->kind == EXIT_CLIENT_REQUEST) {
			exit->kind = EXIT_HOOK;
			exit->target = hook;
		}
	}
}

static enum loss add_fragment(struct job *job, const struct known_mapping *mapping,
			      const struct code_reader *reader)
{
	bool has_hook = job->hook && job->source.count;
	uint32_t id;

	if (has_hook)
		job->source.instructions->work = (struct instruction_work){ 0 };
	id = add_record(job, mapping);
	if (!id)
		return LOSS_MEMORY;
	if (id == job->request.known.id &&
	    mapping->may_change == job->request.known.checks_itself) {
		job->out.outcome = TRANSLATION_UNCHANGED;
		return LOSS_NONE;
	}
	job->out.fragment = (struct fragment_facts){ .id = id,
						     .size = job->source.size,
						     .checks_itself = mapping->may_change };
	if (job->request.place == CODE_PLACE)
		put_shared_search(&job->assembler);
	if (has_hook)
		insert_hook(&job->source);
	put_fragment(&job->assembler,
		     &(struct fragment_plan){
			     .source = &job->source,
			     .id = id,
			     .checks_itself = mapping->may_change,
			     .needs_flags = source_fragment_needs_flags(&job->source, reader) });
	if (has_hook)
		name_hook(&job->out, job->hook);
	return LOSS_NONE;
}

/* A request with no mapping means that the code may have changed, so cached pages are dropped. */
static struct code_pages *pages_for(struct job *job, const struct member *member)
{
	struct family *family = job->family;

	if (!family->pages)
		family->pages = malloc(sizeof(*family->pages));
	if (family->pages && (!job->request.mapping || family->pages_owner != member))
		code_pages_forget(family->pages);
	family->pages_owner = family->pages ? member : NULL;
	return family->pages;
}

/*
 * Only the first instruction may reach into the next mapping. `mapping` then gets the end and the
 * changeability of both. Returns false if that instruction may not be run.
 */
static bool read_across(struct job *job, struct member *member, struct known_mapping *mapping,
			struct code_reader *reader, enum loss *loss)
{
	const struct known_mapping *next;
	uint32_t number;

	*loss = code_mappings_find(job->family, member, reader->end, &number);
	if (!number)
		return false;
	next = &job->family->mappings.items[number - 1];
	reader->end = span_end(next->span);
	reader->may_change = mapping->may_change |= next->may_change;
	mapping->is_readable &= next->is_readable;
	source_fragment_read(&job->source, reader, job->request.pc);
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

static enum loss translate_code(struct job *job, struct member *member)
{
	struct family *family = job->family;
	uint32_t number = job->request.mapping;
	enum loss loss =
		number ? LOSS_NONE : code_mappings_find(family, member, job->request.pc, &number);
	struct known_mapping mapping;
	struct code_reader reader;

	job->out.outcome = TRANSLATION_NO_CODE;
	if (!number || number > family->mappings.count)
		return loss;
	mapping = family->mappings.items[number - 1];
	reader = (struct code_reader){ .memory = member->memory,
				       .mapping = mapping.span,
				       .end = span_end(mapping.span),
				       .may_change = mapping.may_change,
				       .needs_work = settings_need_work(&family->orders->settings),
				       .pages = pages_for(job, member) };
	if (mapping.may_change || mapping.is_anonymous)
		reader.pages = NULL;
	job->out.mapping = (struct code_mapping){ .start = mapping.span.address,
						  .end = reader.end,
						  .number = number };
	if (!span_holds(mapping.span, job->request.pc))
		return LOSS_INSTRUCTION;
	find_function(job, &mapping, &reader);
	source_fragment_read(&job->source, &reader, job->request.pc);
	if (job->source.refusal == LOSS_UNREADABLE_CODE &&
	    reader.end - job->request.pc < MAX_INSTRUCTION_LENGTH &&
	    !read_across(job, member, &mapping, &reader, &loss))
		return loss;
	refuse_what_cannot_be_copied(&job->source, member, &mapping);
	job->out.outcome = TRANSLATION_MADE;
	return add_fragment(job, &mapping, &reader);
}

enum loss translate(struct family *family, struct member *member, struct mailbox *mailbox)
{
	const size_t head_size = offsetof(struct translation, code);
	struct translation *answer = &mailbox->translation;
	struct job job;
	enum loss loss;

	job.family = family;
	job.request = mailbox->request;
	job.assembler = (struct assembler){ .out = &job.out,
					    .annex = family->annex,
					    .place = job.request.place,
					    .first_exit = job.request.first_exit,
					    .fragment = job.request.fragment,
					    .settings = &family->orders->settings };
	memset(&job.out, 0, head_size);
	loss = translate_code(&job, member);
	if (job.assembler.has_overflowed)
		return LOSS_INSTRUCTION;
	memcpy(answer, &job.out, head_size + job.out.size);
	memcpy(answer->marks, job.out.marks, job.out.mark_count * sizeof(*job.out.marks));
	memcpy(answer->exits, job.out.exits, job.out.exit_count * sizeof(*job.out.exits));
	return loss;
}
