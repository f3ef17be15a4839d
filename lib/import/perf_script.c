/* SPDX-License-Identifier: MIT */
/* Imports the text of `perf script`, as people paste it. */
#include <ctype.h>
#include <inttypes.h>
#include <pebt/error.h>
#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/input.h"
#include "base/string_table.h"
#include "base/words.h"
#include "decode/script_line.h"
#include "import/importers.h"
#include "import/script_names.h"
#include "model/cpu_models.h"
#include "model/description.h"
#include "model/events.h"
#include "model/stored_hash.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
	LINES_NOTED = 10,
	MAX_EVENTS = 1 << 10,
	SCRIPT_NAME_SIZE = 256,
	MAX_LOSS_SIZE = 256,
	MAX_HELD_BYTES = 16 << 20,
};

/* A sample may go on over several lines, so it waits in the draft until another begins. */
enum pending {
	PENDING_NOTHING,
	PENDING_ADDRESSES, /* addresses with no header line: a call chain, or one sample each */
	PENDING_HEAD,      /* a call chain may follow, and then branches */
	PENDING_WHOLE,     /* complete, unless branches wrap onto the next line */
};

struct importer {
	struct line_reader lines;
	struct ingest *ingest;
	struct sample_draft *draft;
	struct string_table events;
	struct script_names names;
	uint64_t last_printed;  /* the address of the last frame, as the text has it */
	struct key_table files; /* by the hash of a path and a pid */
	ARRAY(struct pebt_mapping) file_texts;

	enum pending pending;
	bool is_chain, is_doubtful; /* `is_doubtful`: it could still be a banner with a colon */
	char event[SCRIPT_NAME_SIZE], comm[SCRIPT_NAME_SIZE];
	uint64_t repeat, next_repeat; /* of that sample and of the next; 0 if none was given */
	uint64_t samples, unreadable;
	uint64_t line_number;
	char loss[MAX_LOSS_SIZE]; /* the name under which unreadable lines are counted */
	struct buffer plain;      /* a line without its no-break spaces */
	size_t branch_parts;      /* see script_branches_parse() */
};

static void describe_event(struct pebt_event *event, struct word name)
{
	struct word modifiers = event_take_modifiers(&name);

	word_take_prefix(&name, "cpu/");
	event->type = PEBT_EVENT_TYPE_UNKNOWN;
	event->config = stored_hash(0, name.text, name.size);
	for (const struct generic_event *generic = generic_events; generic->name; generic++) {
		if (word_is(name, generic->name)) {
			event->type = generic->type;
			event->config = generic->config;
		}
	}
	for (size_t i = 0; i < modifiers.size; i++) {
		event->precision += modifiers.text[i] == 'p';
		event->privilege |= modifiers.text[i] == 'u'   ? PEBT_COUNTS_USER
				    : modifiers.text[i] == 'k' ? PEBT_COUNTS_KERNEL
							       : 0U;
	}
	if (!event->privilege)
		event->privilege = PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL;
}

/* Finds an event by its name, which may be empty, or describes a new one. Gives its number. */
static int find_event(struct importer *importer, const char *name, struct pebt_error *err)
{
	struct description *description = &importer->ingest->description;
	uint32_t number = string_table_add(&importer->events, name);
	struct pebt_event *event;

	if (number < description->events.count)
		return (int)number;
	if (number != KEY_NONE && number >= MAX_EVENTS)
		return error_set(err, PEBT_ELIMIT, "there are more than %d events", MAX_EVENTS);
	event = number == KEY_NONE ? NULL : description_add_event(description);
	if (!event)
		return error_no_memory(err);
	event->name = *name ? arena_string(&description->arena, name) : NULL;
	describe_event(event, word_of(name));
	return (int)number;
}

/* Text from a web page has them in place of blanks. The result may point into `room`. */
static struct word with_plain_spaces(struct word text, struct buffer *room)
{
	const size_t width = strlen(NO_BREAK_SPACE);
	const char *found = text.size ? memmem(text.text, text.size, NO_BREAK_SPACE, width) : NULL;

	if (!found)
		return text;
	buffer_clear(room);
	for (; found; found = memmem(text.text, text.size, NO_BREAK_SPACE, width)) {
		buffer_put(room, text.text, (size_t)(found - text.text));
		buffer_put(room, " ", 1);
		text = word_after(text, (size_t)(found - text.text) + width);
	}
	buffer_put(room, text.text, text.size);
	return (struct word){ .text = (const char *)room->data,
			      .size = room->failed ? 0 : room->size };
}

static bool is_telling(struct word text)
{
	struct script_line line = script_line_parse(text);

	return line.kind == LINE_RECORD || line.kind == LINE_BRANCHES ||
	       line.kind == LINE_UNREADABLE || (line.kind == LINE_ADDRESS && line.ip > UINT8_MAX) ||
	       (line.kind == LINE_COMMENT && word_take_prefix(&line.body, "# captured on")) ||
	       (line.kind == LINE_SAMPLE &&
		(line.body.size || line.has & (PEBT_HAS_IP | PEBT_HAS_TIME)));
}

bool looks_like_text(struct cursor start)
{
	bool has_nul = false, has_control = false, has_letter = false;

	for (size_t i = 0; i < min_u64(start.size, RAW_PEEK_SIZE); i++) {
		has_nul |= !start.data[i];
		has_control |= start.data[i] && start.data[i] < '\t';
		has_letter |= isalnum(start.data[i]) != 0;
	}
	return has_letter && !(has_nul && has_control);
}

/* It takes a text with stray NULs or lone CRs too, so that the import can say where those are. */
bool looks_like_perf_script(struct cursor start)
{
	struct buffer room = { 0 };
	struct word text = { .text = (const char *)start.data,
			     .size = min_u64(start.size, RAW_PEEK_SIZE) };
	bool is_script = false;

	if (!looks_like_text(start))
		return false;
	text = with_plain_spaces(text, &room);
	word_take_prefix(&text, BYTE_ORDER_MARK);
	while (text.text && !is_script)
		for (struct word line = word_split(&text, '\n'); line.text && !is_script;)
			is_script = is_telling(word_split(&line, '\r'));
	buffer_free(&room);
	return is_script;
}

static void report(struct importer *importer, const char *problem)
{
	struct ingest *ingest = importer->ingest;

	if (!importer->unreadable)
		snprintf(importer->loss, sizeof(importer->loss),
			 "lines that could not be read (in line %" PRIu64 ", %s)",
			 importer->line_number, problem);
	if (importer->unreadable++ < LINES_NOTED)
		note(ingest->notes, "%s: line %" PRIu64 " is left out: %s",
		     importer->lines.input->name, importer->line_number, problem);
	description_lose(&ingest->description, importer->loss);
	importer->pending = PENDING_NOTHING;
	importer->next_repeat = 0;
}

static int name_thread(struct importer *importer, struct pebt_error *err)
{
	const struct pebt_sample *sample = &importer->draft->sample;
	const char *known = processes_comm(&importer->ingest->processes, sample->tid, UINT64_MAX);
	struct sideband_draft draft;
	struct pebt_sideband *record = sideband_draft_start(&draft, PEBT_NAME);

	if (!sample->comm || !(sample->has & PEBT_HAS_THREAD) ||
	    (known && !strcmp(known, sample->comm)))
		return 0;
	record->has = sample->has & (PEBT_HAS_THREAD | PEBT_HAS_TIME);
	record->time = sample->time;
	record->pid = sample->pid;
	record->tid = sample->tid;
	record->name = sample->comm;
	return ingest_sideband(importer->ingest, &draft, err);
}

static int keep_names(struct importer *importer, struct pebt_error *err)
{
	struct script_names *names = &importer->names;
	struct pebt_sample *sample = &importer->draft->sample;
	struct pebt_frame *frames = importer->draft->frames,
			  ip = { .address = sample->ip, .mapping = sample->ip_mapping };
	int ret = script_names_keep(names, &names->ip, &ip, false, err);

	for (size_t i = 0; i < sample->frame_count && ret == 0; i++)
		ret = script_names_keep(names, &names->frames.items[i], &frames[i],
					i && frames[i - 1].address, err);
	sample->ip_mapping = !ip.mapping && sample->frame_count && frames->address == sample->ip
				     ? frames->mapping
				     : ip.mapping;
	return ret;
}

static int add_sample(struct importer *importer, struct pebt_error *err)
{
	struct ingest *ingest = importer->ingest;
	struct pebt_sample *sample = &importer->draft->sample;
	int ret = find_event(importer, importer->event, err);
	struct pebt_event *event;

	if (ret < 0)
		return ret;
	sample->event = (uint32_t)ret;
	event = ingest->description.events.items[ret];
	ret = name_thread(importer, err);
	/* The text does not say which branch filter was used, so assume none. */
	if (ret == 0 && sample->branch_count && !event->branch_source) {
		event->branch_source = PEBT_BRANCHES_STACK;
		event->branch_filter = BRANCH_FILTER_ANY;
		ret = ingest_publish(ingest, err);
	}
	sample->repeat = importer->repeat;
	sample->has |= importer->repeat ? PEBT_HAS_REPEAT : 0U;
	importer->repeat = 0;
	importer->samples++;
	ingest_resolve(ingest, importer->draft);
	if (ret == 0)
		ret = keep_names(importer, err);
	return ret < 0 ? ret : ingest_resolved_sample(ingest, sample, err);
}

static int add_pending(struct importer *importer, struct pebt_error *err)
{
	struct sample_draft *draft = importer->draft;
	struct pebt_sample *sample = &draft->sample;
	enum pending pending = importer->pending;
	size_t addresses = sample->frame_count;
	int ret = 0;

	importer->pending = PENDING_NOTHING;
	if (pending == PENDING_NOTHING ||
	    (importer->is_doubtful && !addresses && !sample->branch_count))
		return 0;
	if (pending != PENDING_ADDRESSES || importer->is_chain) {
		if (addresses && !(sample->has & PEBT_HAS_IP))
			sample->ip = draft->frames[0].address;
		sample->has |= addresses ? PEBT_HAS_IP : 0U;
		return add_sample(importer, err);
	}
	for (size_t i = 0; i < addresses && ret == 0; i++) {
		sample_draft_start(draft)->ip = draft->frames[i].address;
		sample->has = PEBT_HAS_IP;
		importer->names.ip = importer->names.frames.items[i];
		ret = add_sample(importer, err);
	}
	return ret;
}

static int begin_sample(struct importer *importer, const struct script_line *line,
			enum pending pending, struct pebt_error *err)
{
	int ret = add_pending(importer, err);
	struct pebt_sample *sample = sample_draft_start(importer->draft);

	word_copy(line->event, importer->event, sizeof(importer->event));
	word_copy(line->comm, importer->comm, sizeof(importer->comm));
	importer->pending = pending;
	importer->repeat = importer->next_repeat;
	importer->next_repeat = 0;
	importer->is_chain = line->starts_with_tab;
	importer->is_doubtful =
		line->kind == LINE_SAMPLE && !(line->has & (PEBT_HAS_IP | PEBT_HAS_TIME));
	if (ret == 0 && !script_names_begin(&importer->names, line))
		ret = error_no_memory(err);
	if (line->kind != LINE_SAMPLE)
		return ret;
	sample->has = line->has;
	sample->comm = *importer->comm ? importer->comm : NULL;
	sample->pid = line->pid;
	sample->tid = line->tid;
	sample->cpu = line->has & PEBT_HAS_CPU ? line->cpu : 0;
	sample->time = line->time;
	sample->period = line->period;
	sample->ip = line->has & PEBT_HAS_IP ? line->ip : 0;
	sample->data_address = line->data_address;
	if (line->has_other_fields)
		description_omit(&importer->ingest->description, "other fields of samples", 1);
	return ret;
}

static void make_file_key(uint64_t key[2], struct word path, int32_t pid)
{
	key[0] = hash_bytes(0, path.text, path.size);
	key[1] = (uint32_t)pid;
}

/* Where it names a frame's file, perf gives the offset in that file. */
static uint64_t frame_address(const struct importer *importer, const struct script_line *line)
{
	const int32_t pids[] = { importer->draft->sample.pid, 0 };

	for (size_t i = 0; line->object.size && i < COUNT_OF(pids); i++) {
		const struct pebt_mapping *text;
		uint64_t key[2];
		uint32_t number;

		make_file_key(key, line->object, pids[i]);
		number = key_table_find(&importer->files, &key);
		if (number == KEY_NONE)
			continue;
		text = &importer->file_texts.items[number];
		if (line->ip - text->start >= text->length &&
		    line->ip - text->offset < text->length)
			return line->ip - text->offset + text->start;
		break;
	}
	return line->ip;
}

static int on_address(struct importer *importer, const struct script_line *line,
		      struct pebt_error *err)
{
	struct pebt_sample *sample = &importer->draft->sample;
	bool goes_on = importer->pending == PENDING_ADDRESSES || importer->pending == PENDING_HEAD;
	int ret = 0;

	if (!goes_on || sample->frame_count == PEBT_MAX_LIST)
		ret = begin_sample(importer, line, PENDING_ADDRESSES, err);
	/* perf repeats an address for each level of inlining. */
	else if (sample->frame_count &&
		 importer->names.frames.items[sample->frame_count - 1].is_inlined &&
		 line->ip == importer->last_printed)
		sample->frame_count--;
	if (ret == 0 && !script_names_add_frame(&importer->names, sample->frame_count, line))
		ret = error_no_memory(err);
	importer->draft->frames[sample->frame_count++].address = frame_address(importer, line);
	importer->last_printed = line->ip;
	return ret;
}

static int on_branches(struct importer *importer, const struct script_line *line,
		       struct pebt_error *err)
{
	const struct pebt_sample *sample = &importer->draft->sample;
	bool was_wrapped =
		importer->pending == PENDING_WHOLE && sample->has && !sample->frame_count;
	const char *problem;
	int ret = 0;

	if (line->kind == LINE_SAMPLE || importer->pending == PENDING_NOTHING ||
	    (importer->pending == PENDING_WHOLE && !was_wrapped))
		ret = begin_sample(importer, line, PENDING_WHOLE, err);
	importer->pending = PENDING_WHOLE;
	/* Joined texts may mix perf versions, so only an unended last line is checked for a cut. */
	if (importer->line_number != importer->lines.unended)
		importer->branch_parts = 0;
	problem = script_branches_parse(line->body, &importer->branch_parts, importer->draft);
	if (problem)
		report(importer, problem);
	return ret;
}

static bool remember_text(struct importer *importer, const struct sideband_draft *map, int32_t pid)
{
	uint64_t key[2];
	uint32_t number;

	make_file_key(key, word_of(map->object.path), pid);
	number = key_table_add(&importer->files, &key);
	if (number == KEY_NONE || !array_extend(&importer->file_texts, number + 1))
		return false;
	importer->file_texts.items[number] = (struct pebt_mapping){ .start = map->record.start,
								    .length = map->record.length,
								    .offset = map->record.offset };
	return true;
}

static int on_record(struct importer *importer, const struct script_line *line,
		     struct pebt_error *err)
{
	struct sideband_draft draft;
	struct arena arena = { 0 };
	int ret = add_pending(importer, err);

	if (!script_record_parse(line, &draft, &arena))
		report(importer, "its record is cut short, or has a form that pebt does not know");
	else if (!draft.record.type)
		description_omit(&importer->ingest->description, "other records", 1);
	else if (arena.failed || (draft.record.protection & PROTECTION_EXECUTE &&
				  !(remember_text(importer, &draft, draft.record.pid) &&
				    remember_text(importer, &draft, 0))))
		ret = error_no_memory(err);
	else if (ret == 0)
		ret = ingest_sideband(importer->ingest, &draft, err);
	arena_free(&arena);
	return ret;
}

static int on_other(struct importer *importer, const struct script_line *line,
		    struct pebt_error *err)
{
	/* An indented line, such as a frame's source line, does not end a call chain. */
	bool is_in_chain = line->kind == LINE_OTHER && line->is_indented &&
			   importer->draft->sample.frame_count &&
			   importer->pending != PENDING_WHOLE;
	int ret = is_in_chain ? 0 : add_pending(importer, err);

	if (line->kind == LINE_UNREADABLE)
		report(importer, line->problem);
	else if (line->kind == LINE_REPEAT && !line->period)
		report(importer, "a sample cannot be repeated 0 times");
	else if (line->kind == LINE_REPEAT)
		importer->next_repeat = line->period;
	else if (line->kind == LINE_COMMENT)
		script_comment_parse(line->body, &importer->ingest->description);
	else if (line->kind == LINE_OTHER)
		description_omit(&importer->ingest->description, "lines of other text", 1);
	return ret;
}

static int on_line(struct importer *importer, struct word text, struct pebt_error *err)
{
	struct script_line line = importer->pending == PENDING_HEAD
					  ? script_line_parse_in_chain(text)
					  : script_line_parse(text);

	/* Inside a call chain that has lost its indentation, digits are an address. */
	if (line.kind == LINE_REPEAT &&
	    (importer->next_repeat || importer->pending == PENDING_ADDRESSES ||
	     importer->pending == PENDING_HEAD) &&
	    word_to_hex(word_trim(text), &line.ip))
		line.kind = LINE_ADDRESS;
	if (line.kind == LINE_RECORD)
		return on_record(importer, &line, err);
	if (line.kind == LINE_ADDRESS)
		return on_address(importer, &line, err);
	if (line.kind == LINE_BRANCHES || (line.kind == LINE_SAMPLE && line.body.size))
		return on_branches(importer, &line, err);
	if (line.kind == LINE_SAMPLE)
		return begin_sample(importer, &line,
				    line.has & PEBT_HAS_IP ? PENDING_WHOLE : PENDING_HEAD, err);
	return on_other(importer, &line, err);
}

static int take_line(struct importer *importer, struct word text, struct pebt_error *err)
{
	int ret;

	importer->line_number++;
	if (text.size && memchr(text.text, '\0', text.size) &&
	    script_line_parse(text).kind != LINE_COMMENT) {
		ret = importer->pending == PENDING_WHOLE ? add_pending(importer, err) : 0;
		report(importer, "it has a NUL byte");
		return ret;
	}
	ret = on_line(importer, text, err);
	if (ret == -PEBT_ELIMIT || ret == -PEBT_EINVAL)
		error_add_context(err, "%s: line %" PRIu64, importer->lines.input->name,
				  importer->line_number);
	return ret;
}

static int next_line(struct importer *importer, struct word *text, struct pebt_error *err)
{
	int ret = line_reader_next(&importer->lines, text, err);

	if (ret > 0)
		*text = with_plain_spaces(*text, &importer->plain);
	return importer->plain.failed ? error_no_memory(err) : ret;
}

/*
 * Hashes only the words of records into the id, so that it does not depend on how the text was
 * saved.
 */
static bool add_to_id(struct description *description, struct word text)
{
	enum line_kind kind = script_line_parse(text).kind;

	for (struct word word; kind > LINE_OTHER && (word = word_next(&text)).size;)
		description_add_to_id(description, word.text, word.size);
	return kind >= LINE_ADDRESS;
}

/* The id must be final before a record is written, so the lines that make it are held back. */
static int begin(struct importer *importer, struct pebt_error *err)
{
	struct description *description = &importer->ingest->description;
	struct buffer held = { 0 };
	struct word text;
	int ret = 0;

	description->recording.source = "perf-script";
	importer->ingest->has_common_mappings = true;
	for (unsigned samples = 0; samples < IDENTIFYING_SAMPLES && held.size < MAX_HELD_BYTES &&
				   (ret = next_line(importer, &text, err)) > 0;) {
		samples += add_to_id(description, text);
		buffer_put_sized(&held, text.text, text.size);
	}
	if (ret >= 0)
		ret = held.failed ? error_no_memory(err) : 0;
	for (struct cursor lines = cursor_over(held.data, held.size);
	     ret == 0 && cursor_left(&lines);) {
		struct cursor line = cursor_sized(&lines, "line");

		ret = take_line(importer,
				(struct word){ .text = (const char *)line.data, .size = line.size },
				err);
	}
	buffer_free(&held);
	return ret;
}

static int finish(struct importer *importer, struct pebt_error *err)
{
	const char *name = importer->lines.input->name;
	int ret = add_pending(importer, err);

	if (ret == 0 && importer->next_repeat)
		report(importer, "the text ends with a repeat count, and no sample for it");
	if (ret == 0 && !importer->samples)
		return error_set(err, PEBT_EFORMAT, "%s: no sample in this text can be read%s%s",
				 name, importer->unreadable ? "; it has " : "", importer->loss);
	if (ret == 0)
		ret = script_names_finish(&importer->names, err);
	if (!importer->files.count && !importer->names.locations.count)
		note(importer->ingest->notes,
		     "%s has no mappings, so its addresses have no names (perf script prints them "
		     "with --show-mmap-events)",
		     name);
	cpu_infer_facts(&importer->ingest->description.cpu);
	return ret < 0 ? ret : ingest_publish(importer->ingest, err);
}

int perf_script_import(struct input *input, struct ingest *ingest, struct pebt_error *err)
{
	struct importer importer = { .lines = { .input = input },
				     .ingest = ingest,
				     .names.ingest = ingest,
				     .draft = calloc(1, sizeof(*importer.draft)) };
	int ret = importer.draft ? begin(&importer, err) : error_no_memory(err);
	struct word text;

	while (ret == 0 && (ret = next_line(&importer, &text, err)) > 0)
		ret = take_line(&importer, text, err);
	if (ret == 0)
		ret = finish(&importer, err);
	string_table_free(&importer.events);
	script_names_free(&importer.names);
	key_table_free(&importer.files);
	array_free(&importer.file_texts);
	buffer_free(&importer.plain);
	free(importer.draft);
	return ret;
}
