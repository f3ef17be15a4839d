/* SPDX-License-Identifier: MIT */
#include "decode/script_line.h"

#include "base/compiler.h"
#include "base/numbers.h"
#include "model/events.h"

#define DIGITS "0123456789"
#define RECORD_MARK "PERF_RECORD_"

enum {
	MAX_HEAD_WORDS = 64,
	ADDRESS_WIDTH = 16,    /* as perf pads it */
	NEAR_BRANCH = 1 << 16, /* an IP is seldom further from the newest branch */
	SHORT_WORD = 4,
	LEAST_BARE_IP = 1 << 20,
	LEAST_LETTERS_ONLY = 8, /* shorter words, such as "add", are more likely names */
};

/* The words before a line's branches. */
struct head {
	const char *start, *end;
	struct word words[MAX_HEAD_WORDS];
	size_t count;
};

static const char *find(struct word text, const char *part)
{
	return text.size ? memmem(text.text, text.size, part, strlen(part)) : NULL;
}

static struct word from_to(const char *start, const char *end)
{
	return (struct word){ .text = start, .size = (size_t)(end - start) };
}

static const char *end_of(struct word word)
{
	return word.text + word.size;
}

static bool is_decimal(struct word word)
{
	return word.size && word_span(word, DIGITS) == word.size;
}

static bool is_address(struct word word)
{
	uint64_t address;

	for (size_t i = 0; word_to_hex(word, &address) && i < word.size; i++)
		if (strchr(DIGITS, word.text[i]) || word.size >= LEAST_LETTERS_ONLY)
			return true;
	return false;
}

static bool parse_id(struct word text, int32_t *id)
{
	bool is_negative = word_take_prefix(&text, "-");
	uint64_t number;

	if (!is_decimal(text) || !word_to_number(text, &number) || number > INT32_MAX)
		return false;
	*id = is_negative ? -(int32_t)number : (int32_t)number;
	return true;
}

bool script_ids_parse(struct word text, int32_t *pid, int32_t *tid)
{
	struct word first = word_split(&text, '/');

	return parse_id(first, pid) && parse_id(text.text ? text : first, tid);
}

static bool parse_cpu(struct word word, uint32_t *cpu)
{
	return word_take_prefix(&word, "[") && word_take_suffix(&word, "]") &&
	       parse_id(word, (int32_t *)cpu);
}

/* Whether a word is a pid, a period or a CPU, rather than a name such as "worker3". */
static bool is_origin(struct word word)
{
	int32_t id;

	return is_decimal(word) || script_ids_parse(word, &id, &id) ||
	       parse_cpu(word, (uint32_t *)&id);
}

/* The symbol is all that follows the IP, which is the word before `index`. */
static void parse_symbol(const struct head *head, size_t index, struct script_line *line)
{
	struct word name = word_trim(from_to(end_of(head->words[index - 1]), head->end)), offset;

	line->symbol = name;
	offset = word_split_last(&name, '+');
	if (name.text && word_take_prefix(&offset, "0x") &&
	    word_to_hex(offset, &line->symbol_offset))
		line->symbol = name;
}

static bool parse_time(struct word word, uint64_t *time)
{
	return word_take_suffix(&word, ":") && memchr(word.text, '.', word.size) &&
	       word_to_scaled(word, NS_PER_SECOND, time);
}

/* [COMM] [PID[/TID]] [[CPU]], from the right. */
static void parse_origin(const struct head *head, size_t count, struct script_line *line)
{
	if (count && parse_cpu(head->words[count - 1], &line->cpu)) {
		line->has |= PEBT_HAS_CPU;
		count--;
	}
	if (count && script_ids_parse(head->words[count - 1], &line->pid, &line->tid)) {
		line->has |= PEBT_HAS_THREAD;
		count--;
	}
	if (count)
		line->comm = from_to(head->words[0].text, end_of(head->words[count - 1]));
}

static bool is_padded(const struct head *head, size_t index)
{
	const char *before = index ? end_of(head->words[index - 1]) : head->start;

	return end_of(head->words[index]) - before >= ADDRESS_WIDTH;
}

/* Such as "f1" after the IP. A name starts with a letter, and perf does not pad it. */
static bool is_name_after_address(const struct head *head, size_t index)
{
	struct word word = head->words[index];

	return index && is_address(head->words[index - 1]) && !strchr(DIGITS, *word.text) &&
	       !is_padded(head, index) && (is_padded(head, index - 1) || word.size <= SHORT_WORD);
}

static bool is_address_at(const struct head *head, size_t index)
{
	return is_address(head->words[index]) && !is_name_after_address(head, index);
}

/* An IP of digits only looks like a pid. perf's padding tells them apart, unless it was lost. */
static bool is_surely_ip(const struct head *head, size_t index, uint64_t address,
			 struct word branches)
{
	struct word word = head->words[index];
	uint64_t source = 0;

	word_to_hex((struct word){ .text = branches.text,
				   .size = word_span(branches, DIGITS "xabcdef") },
		    &source);
	return !is_decimal(word) || !branches.size || is_padded(head, index) ||
	       address - source + NEAR_BRANCH <= (uint64_t)2 * NEAR_BRANCH ||
	       (index && is_decimal(head->words[index - 1]));
}

/* With no time and no event to mark it, the IP is the last of the first run of numbers. */
static void parse_unmarked(const struct head *head, struct script_line *line)
{
	size_t end = 0;
	int32_t id;

	while (end < head->count && !script_ids_parse(head->words[end], &id, &id) &&
	       !(is_address(head->words[end]) && (!end || head->words[end].size > SHORT_WORD)))
		end++;
	while (end < head->count &&
	       (script_ids_parse(head->words[end], &id, &id) ||
		parse_cpu(head->words[end], &line->cpu) || is_address_at(head, end)))
		end++;
	if (end && is_address(head->words[end - 1]) &&
	    word_to_hex(head->words[end - 1], &line->ip) &&
	    is_surely_ip(head, end - 1, line->ip, line->body)) {
		line->has |= PEBT_HAS_IP;
		parse_symbol(head, end--, line);
	}
	/* Two numbers are a pid and a period. */
	if (end > 1 && is_decimal(head->words[end - 1]) &&
	    (script_ids_parse(head->words[end - 2], &id, &id) ||
	     parse_cpu(head->words[end - 2], &line->cpu)) &&
	    word_to_number(head->words[end - 1], &line->period)) {
		line->has |= PEBT_HAS_PERIOD;
		end--;
	}
	parse_origin(head, end, line);
}

/* What follows the time and the event: [ADDRESS] IP, and then its symbol. */
static void parse_addresses(const struct head *head, size_t first, struct script_line *line)
{
	size_t end = first;

	while (end < head->count && is_address_at(head, end))
		end++;
	line->has_other_fields = end == first ? first < head->count : end - first > 2;
	if (end > first && word_to_hex(head->words[end - 1], &line->ip)) {
		line->has |= PEBT_HAS_IP;
		parse_symbol(head, end, line);
	}
	if (end - first == 2 && line->event.size &&
	    word_to_hex(head->words[first], &line->data_address))
		line->has |= PEBT_HAS_DATA_ADDRESS;
	else if (end - first == 2 && is_decimal(head->words[first]) &&
		 word_to_number(head->words[first], &line->period))
		line->has |= PEBT_HAS_PERIOD;
}

static bool ends_in_colon(const struct head *head, size_t index)
{
	return index < head->count && end_of(head->words[index])[-1] == ':';
}

/* A process's name may have a colon too, as in "sshd: alice", but no number comes before it. */
static size_t find_untimed_event(const struct head *head)
{
	size_t first = head->count;

	for (size_t i = 0; i < head->count; i++) {
		if (!ends_in_colon(head, i))
			continue;
		if (i && is_origin(head->words[i - 1]))
			return i;
		first = min_u64(first, i);
	}
	return first;
}

/* Gives false if it has neither a time nor an event. */
static bool parse_marked(const struct head *head, struct script_line *line)
{
	size_t time = 0, event, origin;

	while (time < head->count && !parse_time(head->words[time], &line->time))
		time++;
	line->has |= time < head->count ? PEBT_HAS_TIME : 0U;
	event = line->has & PEBT_HAS_TIME
			? time + 1 + (time + 1 < head->count && is_decimal(head->words[time + 1]))
			: find_untimed_event(head);
	if (!ends_in_colon(head, event)) {
		if (!(line->has & PEBT_HAS_TIME))
			return false;
		parse_origin(head, time, line);
		parse_addresses(head, time + 1, line);
		return true;
	}
	line->event = (struct word){ .text = head->words[event].text,
				     .size = head->words[event].size - 1 };
	origin = line->has & PEBT_HAS_TIME ? time : event;
	/* With no time between them, a lone number is the pid if a name comes before it. */
	if (event && is_decimal(head->words[event - 1]) &&
	    (line->has & PEBT_HAS_TIME || event == 1 || is_origin(head->words[event - 2])) &&
	    word_to_number(head->words[event - 1], &line->period)) {
		line->has |= PEBT_HAS_PERIOD;
		origin -= origin == event;
	}
	parse_origin(head, origin, line);
	parse_addresses(head, event + 1, line);
	return true;
}

/* An entry starts with "0x", digits, and a slash or the bracket of a path. */
static const char *find_branches(struct word text)
{
	for (const char *at; (at = find(text, "0x")); text = from_to(at + 2, end_of(text))) {
		struct word digits = from_to(at + 2, end_of(text));
		size_t count = word_span(digits, DIGITS "abcdefABCDEF");

		if (count && count < digits.size && strchr("/(", digits.text[count]) &&
		    (at == text.text || at[-1] != '+'))
			return at;
	}
	return NULL;
}

/* An absolute path may hold anything. A relative one, or a BPF program's name, is one word. */
static bool is_object(struct word within_brackets)
{
	struct word rest = within_brackets;

	return strchr("/[", *rest.text) ||
	       (rest.size && word_next(&rest).size == within_brackets.size &&
		!memchr(within_brackets.text, ')', within_brackets.size));
}

/* The object, in brackets, ends the head. */
static struct word take_object(struct word *text, bool *is_inlined)
{
	struct word trimmed = word_trim(*text);

	*is_inlined = word_take_suffix(&trimmed, " (inlined)");
	if (*is_inlined) {
		*text = from_to(text->text, end_of(trimmed));
		return (struct word){ 0 };
	}

	for (size_t at = trimmed.size; trimmed.size && end_of(trimmed)[-1] == ')' && at-- > 1;) {
		if (trimmed.text[at] == '(' && trimmed.text[at - 1] == ' ' &&
		    is_object(from_to(trimmed.text + at + 1, end_of(trimmed) - 1))) {
			*text = from_to(text->text, trimmed.text + at);
			return from_to(trimmed.text + at + 1, end_of(trimmed) - 1);
		}
	}
	return (struct word){ 0 };
}

static struct head split_head(struct word text)
{
	struct head head = { .start = text.text, .end = end_of(text) };

	for (struct word word; head.count < MAX_HEAD_WORDS && (word = word_next(&text)).size;)
		head.words[head.count++] = word;
	return head;
}

static enum line_kind unreadable(struct script_line *line, const char *problem)
{
	line->problem = problem;
	return LINE_UNREADABLE;
}

static enum line_kind kind_of_unmarked(const struct head *head, struct script_line *line)
{
	bool has_origin = line->has & ~(uint32_t)PEBT_HAS_IP || line->comm.size;

	if (line->body.size)
		return head->count ? LINE_SAMPLE : LINE_BRANCHES;
	if (!(line->has & PEBT_HAS_IP))
		return line->has & PEBT_HAS_THREAD && head->count <= 3 &&
				       is_origin(head->words[head->count - 1])
			       ? LINE_SAMPLE
			       : LINE_OTHER;
	if (!has_origin)
		return line->is_indented || line->object.size || head->count == 1 ? LINE_ADDRESS
										  : LINE_OTHER;
	return line->has & PEBT_HAS_THREAD || line->object.size ? LINE_SAMPLE : LINE_OTHER;
}

/* Such as "Warning: 3 chunks were lost", which has a colon and a number too. */
static bool is_prose(const struct script_line *line)
{
	if (line->has & PEBT_HAS_TIME || line->body.size)
		return false;
	return line->has_other_fields ||
	       (!(line->has & PEBT_HAS_THREAD) && !line->object.size &&
		(line->comm.size || (line->has & PEBT_HAS_IP && line->ip < LEAST_BARE_IP)));
}

static enum line_kind parse_sample(struct word text, bool is_frame, struct script_line *line)
{
	const char *branches = find_branches(text);
	struct word before = branches ? from_to(text.text, branches) : text;
	struct head head;

	if (branches)
		line->body = from_to(branches, end_of(text));
	if (find(before, "/-/-/"))
		return unreadable(line,
				  "a branch has no addresses (perf gives those with -F brstack)");
	line->object = take_object(&before, &line->is_inlined);
	head = split_head(before);
	if (is_frame && !branches && head.count && word_to_hex(head.words[0], &line->ip)) {
		line->has = PEBT_HAS_IP;
		parse_symbol(&head, 1, line);
		return LINE_ADDRESS;
	}
	if (!parse_marked(&head, line)) {
		parse_unmarked(&head, line);
		return kind_of_unmarked(&head, line);
	}
	if (find(before, "|LVL "))
		return unreadable(
			line, "its memory fields cannot be read from text; import the perf.data");
	return is_prose(line) ? LINE_OTHER : LINE_SAMPLE;
}

/* A thread's name may start as a comment does. */
static bool is_whole_sample(struct word text)
{
	const uint32_t needs = PEBT_HAS_THREAD | PEBT_HAS_TIME;
	struct script_line line = { 0 };
	struct word rest = text;

	return word_span(word_next(&rest), "#/;") < (size_t)(rest.text - text.text) &&
	       parse_sample(text, false, &line) == LINE_SAMPLE && (line.has & needs) == needs;
}

static bool is_comment(struct word text)
{
	static const char *const marks[] = { "#", "//", ";", "```", "$ ", "[ perf " };
	const struct word whole = text;

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (word_take_prefix(&text, marks[i]))
			return !is_whole_sample(whole);
	return false;
}

struct script_line script_line_parse(struct word text)
{
	struct word trimmed = word_trim(text);
	struct script_line line = { .is_indented = trimmed.text != text.text,
				    .starts_with_tab = trimmed.size &&
						       memchr(text.text, '\t',
							      (size_t)(trimmed.text - text.text)) };
	const char *record = find(trimmed, RECORD_MARK);

	if (!trimmed.size || is_comment(trimmed)) {
		line.kind = trimmed.size ? LINE_COMMENT : LINE_BLANK;
		line.body = trimmed;
	} else if (record) {
		struct head head = split_head(from_to(text.text, record));

		parse_marked(&head, &line);
		line.kind = LINE_RECORD;
		line.body = from_to(record + strlen(RECORD_MARK), end_of(trimmed));
	} else if (!line.is_indented && is_decimal(trimmed) &&
		   word_to_number(trimmed, &line.period)) {
		line.kind = LINE_REPEAT;
	} else {
		line.kind = parse_sample(text, line.starts_with_tab, &line);
	}
	return line;
}

/* A frame's symbol may look like anything, but the line has neither a time nor a pid. */
struct script_line script_line_parse_in_chain(struct word text)
{
	struct script_line line = script_line_parse(text), frame = { .is_indented = true };

	if (!line.is_indented || (line.kind != LINE_SAMPLE && line.kind != LINE_OTHER) ||
	    line.has & PEBT_HAS_TIME)
		return line;
	frame.kind = parse_sample(text, true, &frame);
	return frame.kind == LINE_ADDRESS && (frame.object.size || frame.is_inlined) ? frame : line;
}

/* Takes a branch's source or target. A path may follow in brackets, with slashes of its own. */
static bool take_end(struct word *text, uint64_t *address)
{
	size_t size = word_take_prefix(text, "0x") ? word_span(*text, DIGITS "abcdefABCDEF") : 0;

	if (!word_to_hex((struct word){ .text = text->text, .size = size }, address))
		return false;
	*text = word_after(*text, size);
	if (text->size && *text->text == '(') {
		const char *close = find(*text, ")/");

		if (!close)
			return false;
		*text = from_to(close + 1, end_of(*text));
	}
	return true;
}

const char *const script_type_names[BRANCH_TYPE_COUNT] = {
	"",       "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",   "SYSCALL",
	"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX", "EXTEND_ABI",
};

const char *const script_speculation_names[SPECULATION_COUNT] = { "-", "SPEC_WRONG_PATH",
								  "NON_SPEC_CORRECT_PATH",
								  "SPEC_CORRECT_PATH" };

/* Gives 0 for a name that is not among them. */
static uint64_t take_named(struct word *parts, const char *const *names, size_t count)
{
	struct word name = word_split(parts, '/');

	while (--count && !word_is(name, names[count]))
		continue;
	return count;
}

static bool take_flag(struct word *parts, const char *name, uint64_t flag, uint64_t *flags)
{
	struct word part = word_split(parts, '/');

	*flags |= word_is(part, name) ? flag : 0;
	return !part.text || word_is(part, name) || word_is(part, "-");
}

/* PREDICTION/X/A/CYCLES/TYPE/SPECULATION, of which old versions have only the first. */
static bool parse_flags(struct word parts, uint64_t *flags)
{
	struct word prediction = word_split(&parts, '/'), cycles;
	bool is_taken = !word_take_suffix(&prediction, "N");
	uint64_t count = 0;

	*flags = word_is(prediction, "M")   ? PEBT_BRANCH_MISPREDICTED
		 : word_is(prediction, "P") ? PEBT_BRANCH_PREDICTED
					    : 0;
	if ((!*flags && !word_is(prediction, "-")) ||
	    !take_flag(&parts, "X", PEBT_BRANCH_IN_TRANSACTION, flags) ||
	    !take_flag(&parts, "A", PEBT_BRANCH_ABORT, flags))
		return false;
	cycles = word_split(&parts, '/');
	if (cycles.text &&
	    (!is_decimal(cycles) || !word_to_number(cycles, &count) || count > UINT16_MAX))
		return false;
	*flags |= count << PEBT_BRANCH_CYCLES_SHIFT | (is_taken ? 0 : BRANCH_NOT_TAKEN);
	*flags |= take_named(&parts, script_type_names, BRANCH_TYPE_COUNT)
		  << PEBT_BRANCH_TYPE_SHIFT;
	*flags |= take_named(&parts, script_speculation_names, SPECULATION_COUNT)
		  << SPECULATION_SHIFT;
	return true;
}

static size_t slashes_in(struct word word)
{
	size_t count = 0;

	for (size_t i = 0; i < word.size; i++)
		count += word.text[i] == '/';
	return count;
}

const char *script_branches_parse(struct word text, size_t *parts, struct sample_draft *draft)
{
	while ((text = word_trim(text)).size) {
		struct pebt_branch branch = { 0 };
		struct word flags = { 0 };

		if (!take_end(&text, &branch.from) || !word_take_prefix(&text, "/") ||
		    !take_end(&text, &branch.to))
			return "a branch is not of the form 0xFROM/0xTO/...";
		if (text.size && !strchr(" \t", *text.text))
			flags = word_next(&text);
		if (slashes_in(flags) < *parts)
			return "a branch is cut short";
		*parts = slashes_in(flags);
		if (flags.size &&
		    !(word_take_prefix(&flags, "/") && parse_flags(flags, &branch.flags)))
			return "a branch's flags are not of the form P/-/-/CYCLES";
		if (draft->sample.branch_count == PEBT_MAX_LIST)
			return "it has more branches than any CPU gives";
		draft->branches[draft->sample.branch_count++] = branch;
	}
	return NULL;
}
