/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/translate.h"

#include "capture/step/supervisor/code_mappings.h"
#include "capture/step/supervisor/code_window.h"
#include "capture/step/supervisor/member_files.h"
#include "capture/step/translator/linking.h"
#include "symbols/isa/isa.h"

enum {
	/* A passage that is never needed costs far less than a request. */
	MOST_FOLLOWING_PASSAGES = 96,
	MOST_STEPS = 4 * MOST_FOLLOWING_PASSAGES,
};

/* The process can write to its mailbox at any time, so nothing is read back from the answer. */
struct job {
	struct family *family;
	struct member *member;
	struct translation_request request;
	struct code_window window;
	struct translation *answer;
	uint32_t size; /* of the answer's parcels */
	struct passage_draft draft;
};

static bool has_room(const struct job *job, const struct parcel *parcel)
{
	return parcel_size(parcel) <= TRANSLATION_SIZE - job->size;
}

static struct parcel *put_parcel(struct job *job, const struct parcel *parcel)
{
	struct parcel *copy = memcpy(job->answer->parcels + job->size, parcel, parcel_size(parcel));

	job->size += (uint32_t)parcel_size(parcel);
	return copy;
}

static void give_routines(struct job *job)
{
	struct assembler *as = &job->draft.assembler;
	struct parcel *parcel = (struct parcel *)(void *)job->draft.parcel;

	assembler_begin(as, &job->family->orders->settings, CACHE_LINE);
	put_routines(as);
	assembler_pack(as, parcel);
	put_parcel(job, parcel);
}

/* Gives the fragment's id, or 0 on failure. */
static uint32_t add_record(struct job *job, const struct passage *passage, uint64_t pc)
{
	const struct known_mapping *mapping = &job->window.mapping;
	struct code_records *records = &job->family->records;
	uint64_t offset = file_offset(mapping, pc), end;
	const struct mapped_function *function = code_window_function(&job->window, pc, &end);
	struct span inlined = { .address = offset, .size = passage->size };
	struct fragment_record record = { .pc = pc,
					  .mapping = mapping->number,
					  .known_mapping = job->request.mapping,
					  .function = FUNCTION_IS_UNBOUNDED };
	uint32_t id = 0;

	if (function)
		record.inlined_region = function_maps_find_inlined(job->family->function_maps,
								   mapping->functions, &inlined);
	record.inlined_offset = (uint16_t)(inlined.address - offset);
	pthread_mutex_lock(&records->lock);
	if (function)
		record.function = code_records_add_function(
			records,
			(struct function_record){
				.entry = { .address = pc - offset + function->entry,
					   .mapping = mapping->number },
				.region = function->region },
			function->flags, mapping->source);
	if (record.function != KEY_NONE)
		id = code_records_add_fragment(records, passage, record, mapping->source);
	pthread_mutex_unlock(&records->lock);
	return id;
}

static void give(struct job *job, const struct passage *passage, uint64_t pc, uint32_t id)
{
	struct parcel *parcel = put_parcel(job, passage->parcel);

	parcel->move = pc - passage->pc;
	parcel_fragments(parcel)->facts.id = id;
}

/* The process may have patched its copy of the file. */
static bool has_bytes_of(const struct job *job, const struct repertoire_item *item)
{
	const struct passage *passage = item->passage;
	uint8_t bytes[MAX_SOURCE_SIZE];

	return code_reader_read(&job->window.reader,
				job->window.mapping.span.address + item->offset, bytes,
				passage->size) == passage->size &&
	       memcmp(bytes, passage->bytes, passage->size) == 0;
}

/*
 * Each request makes the process wait, and on a busy machine sleep. So this saves it the next ones.
 */
static void give_following(struct job *job, const struct repertoire_item *item)
{
	struct bit_set *given = &job->member->passages;

	for (int steps = 0, count = 0;
	     (item = item->next) && steps < MOST_STEPS && count < MOST_FOLLOWING_PASSAGES &&
	     has_room(job, item->passage->parcel);
	     steps++) {
		uint64_t pc = job->window.mapping.span.address + item->offset;
		uint32_t id;

		if (bit_set_has(given, item->number))
			continue;
		if (!bit_set_add(given, item->number) || !has_bytes_of(job, item) ||
		    !(id = add_record(job, item->passage, pc)))
			return;
		give(job, item->passage, pc, id);
		count++;
	}
}

/*
 * Only the first instruction may reach into the next mapping. The window then gets the end and the
 * changeability of both. Returns false if that instruction may not be run.
 */
static bool read_across(struct job *job, enum loss *loss)
{
	struct known_mapping *mapping = &job->window.mapping;
	struct code_reader *reader = &job->window.reader;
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
	code_window_read(&job->window, job->request.pc, &job->draft.source);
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
		*source = (struct source_fragment){ .pc = source->pc,
						    .refusal = loss,
						    .checks_itself = source->checks_itself };
	else if (breakpoint && !mapping->is_anonymous && !mapping->may_change &&
		 member_has_own_page(member, breakpoint))
		source_fragment_refuse_last(source, LOSS_BREAKPOINT);
}

/* NULL if no code is there, or on a loss. */
static const struct passage *make_passage(struct job *job, enum loss *loss)
{
	struct source_fragment *source = &job->draft.source;
	const struct code_window window = job->window;
	const struct passage *passage;

	code_window_read(&window, job->request.pc, source);
	if (source->refusal == LOSS_UNREADABLE_CODE &&
	    job->window.reader.end - source->pc < MAX_INSTRUCTION_LENGTH && !read_across(job, loss))
		return NULL;
	refuse_what_cannot_be_copied(source, job->member, &job->window.mapping);
	passage = passage_make(&job->draft, &job->family->orders->settings, &job->window.reader);
	*loss = passage ? LOSS_NONE : LOSS_INSTRUCTION;
	return passage;
}

static struct repertoire_item *share(struct job *job, const struct passage *passage)
{
	struct known_mapping *mapping = &job->family->mappings.items[job->request.mapping - 1];

	if (!job->window.mapping.code || !source_fragment_is_plain(&job->draft.source))
		return NULL;
	return mapping->last_shared = repertoire_add(job->family->repertoire, mapping->code,
						     passage->pc - mapping->span.address, passage,
						     mapping->last_shared);
}

static enum loss translate_code(struct job *job)
{
	const struct known_mapping *mapping = &job->window.mapping;
	const struct fragment_facts *known = &job->request.known;
	uint64_t pc = job->request.pc;
	struct repertoire_item *item =
		mapping->code ? repertoire_find(job->family->repertoire, mapping->code,
						pc - mapping->span.address)
			      : NULL;
	enum loss loss = LOSS_NONE;
	const struct passage *passage =
		item && has_bytes_of(job, item) ? item->passage : make_passage(job, &loss);
	uint32_t id = passage ? add_record(job, passage, pc) : 0;

	if (!id)
		return passage ? LOSS_MEMORY : loss;
	if (id == known->id && mapping->may_change == known->checks_itself) {
		job->answer->outcome = TRANSLATION_UNCHANGED;
		return LOSS_NONE;
	}
	job->answer->outcome = TRANSLATION_MADE;
	give(job, passage, pc, id);
	item = item ? item : share(job, passage);
	if (item && bit_set_add(&job->member->passages, item->number) && !known->id)
		give_following(job, item);
	return LOSS_NONE;
}

enum loss translate(struct family *family, struct member *member, struct mailbox *mailbox)
{
	struct job job;
	enum loss loss = LOSS_NONE;

	job.family = family;
	job.member = member;
	job.request = mailbox->request;
	job.answer = &mailbox->translation;
	job.size = 0;

	job.answer->outcome = TRANSLATION_NO_CODE;
	if (member->memory < 0)
		return LOSS_UNREACHABLE;
	/* The process forgets a mapping whenever its code may have changed. */
	if (!job.request.mapping) {
		member->view = ++family->view_count;
		loss = code_mappings_find(family, member, job.request.pc, &job.request.mapping);
	}
	if (!job.request.mapping || job.request.mapping > family->mappings.count)
		return loss;
	job.window = code_window_open(family, member, job.request.mapping);
	if (!span_holds(job.window.mapping.span, job.request.pc))
		return LOSS_INSTRUCTION;
	job.answer->mapping = (struct code_mapping){ .start = job.window.mapping.span.address,
						     .end = job.window.reader.end,
						     .number = job.request.mapping };
	if (job.request.needs_routines)
		give_routines(&job);
	loss = translate_code(&job);
	job.answer->size = job.size;
	return loss;
}
