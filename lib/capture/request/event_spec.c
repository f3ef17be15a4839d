/* SPDX-License-Identifier: MIT */
#include "capture/request/event_spec.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "base/error.h"
#include "base/words.h"
#include "model/events.h"

#define MODIFIERS "ukpPS"

static const struct {
	const char *name;
	uint64_t bits;
} branch_kinds[] = {
	{ .name = "any", .bits = PERF_SAMPLE_BRANCH_ANY },
	{ .name = "any_call", .bits = PERF_SAMPLE_BRANCH_ANY_CALL },
	{ .name = "any_ret", .bits = PERF_SAMPLE_BRANCH_ANY_RETURN },
	{ .name = "ind_call", .bits = PERF_SAMPLE_BRANCH_IND_CALL },
	{ .name = "ind_jmp", .bits = PERF_SAMPLE_BRANCH_IND_JUMP },
	{ .name = "call", .bits = PERF_SAMPLE_BRANCH_CALL },
	{ .name = "cond", .bits = PERF_SAMPLE_BRANCH_COND },
	{ .name = "abort_tx", .bits = PERF_SAMPLE_BRANCH_ABORT_TX },
	{ .name = "in_tx", .bits = PERF_SAMPLE_BRANCH_IN_TX },
	{ .name = "no_tx", .bits = PERF_SAMPLE_BRANCH_NO_TX },
	{ .name = "stack", .bits = BRANCH_FILTER_CALL_STACK },
	{ .name = "call_stack", .bits = BRANCH_FILTER_CALL_STACK },
	{ .name = "save_type", .bits = BRANCH_FILTER_TYPE_SAVE },
	{ .name = "u", .bits = BRANCH_FILTER_USER },
	{ .name = "k", .bits = BRANCH_FILTER_KERNEL },
	{ .name = "hv", .bits = BRANCH_FILTER_HYPERVISOR },
};

int branch_filter_parse(const char *list, uint64_t *filter, struct pebt_error *err)
{
	for (struct word rest = word_of(list); rest.text;) {
		struct word kind = word_trim(word_split(&rest, ','));
		size_t i = 0;

		while (i < COUNT_OF(branch_kinds) && !word_is(kind, branch_kinds[i].name))
			i++;
		if (i == COUNT_OF(branch_kinds))
			return error_set(
				err, PEBT_EINVAL,
				"there is no branch filter '%.*s'; there are any, any_call, "
				"any_ret, ind_call, ind_jmp, call, cond, abort_tx, in_tx, "
				"no_tx, stack, save_type, u, k and hv",
				WORD(kind));
		*filter |= branch_kinds[i].bits;
	}
	if (*filter & BRANCH_FILTER_CALL_STACK &&
	    *filter & ~(uint64_t)(BRANCH_FILTER_CALL_STACK | BRANCH_FILTER_QUALIFIERS))
		return error_set(err, PEBT_EINVAL,
				 "call-stack mode goes with no other kind of branch");
	return 0;
}

static int apply_modifiers(struct event_spec *spec, struct word modifiers, struct pebt_error *err)
{
	for (size_t i = 0; i < modifiers.size; i++) {
		char modifier = modifiers.text[i];

		spec->privilege |= modifier == 'u'   ? PEBT_COUNTS_USER
				   : modifier == 'k' ? PEBT_COUNTS_KERNEL
						     : 0U;
		spec->precision += modifier == 'p';
		if (!strchr(MODIFIERS, modifier) || spec->precision > MAX_PRECISION)
			return error_set(err, PEBT_EINVAL,
					 "the modifiers are u, k, S, P, and p up to three times");
	}
	return 0;
}

static void add_term(struct event_spec *spec, struct word term)
{
	size_t used = strlen(spec->terms);

	snprintf(spec->terms + used, sizeof(spec->terms) - used, "%s%.*s", used ? "," : "",
		 WORD(term));
}

static int parse_rate(struct word text, uint64_t *rate, struct pebt_error *err)
{
	if (word_to_number(text, rate) && *rate && *rate <= INT64_MAX)
		return 0;
	return error_set(err, PEBT_EINVAL, "'%.*s' is no period or frequency", WORD(text));
}

static int parse_term(struct event_spec *spec, struct word term, struct pebt_error *err)
{
	struct word value = term, key = word_split(&value, '=');
	char filter[EVENT_TEXT_SIZE];

	if (word_is(key, "period"))
		return parse_rate(value, &spec->period, err);
	if (word_is(key, "freq"))
		return parse_rate(value, &spec->frequency, err);
	if (word_is(key, "branch_type")) {
		word_copy(value, filter, sizeof(filter));
		spec->has_no_branches = word_is(value, "no");
		return spec->has_no_branches
			       ? 0
			       : branch_filter_parse(filter, &spec->branch_filter, err);
	}
	if (word_is(term, "precise=0"))
		spec->has_no_precision = true;
	else if (word_is(key, "name"))
		word_copy(value, spec->label, sizeof(spec->label));
	else if (term.size)
		add_term(spec, term);
	return 0;
}

/* NAME/TERMS/MODIFIERS */
static int parse_with_terms(struct word text, struct event_spec *spec, struct pebt_error *err)
{
	struct word name = word_split(&text, '/'), terms = word_split(&text, '/');
	int ret = text.text ? 0 : error_set(err, PEBT_EINVAL, "its terms need a closing slash");

	word_copy(name, spec->name, sizeof(spec->name));
	spec->has_slashes = true;
	while (terms.text && ret == 0)
		ret = parse_term(spec, word_trim(word_split(&terms, ',')), err);
	word_take_prefix(&text, ":");
	return ret < 0 ? ret : apply_modifiers(spec, text, err);
}

static bool parse_mode(struct word mode, uint32_t *privilege)
{
	*privilege = (word_is(mode, "user") || word_is(mode, "all") ? PEBT_COUNTS_USER : 0U) |
		     (word_is(mode, "kernel") || word_is(mode, "all") ? PEBT_COUNTS_KERNEL : 0U);
	return *privilege;
}

/* NAME-MODE-COUNT or NAME-MODE-MASK-COUNT */
static bool parse_as_dtrace(struct word text, struct event_spec *spec)
{
	struct word count = word_split_last(&text, '-'), mode = word_split_last(&text, '-');
	uint64_t period, mask = 0;

	if (word_to_hex(mode, &mask))
		mode = word_split_last(&text, '-');
	if (!text.size || !word_to_number(count, &period) || !period || period > INT64_MAX ||
	    !parse_mode(mode, &spec->privilege))
		return false;
	spec->period = period;
	word_copy(text, spec->name, sizeof(spec->name));
	if (mask)
		snprintf(spec->terms, sizeof(spec->terms), "umask=0x%" PRIx64, mask);
	return true;
}

/*
 * libpfm4's names have colons too, so the last part is modifiers only if it has no other letters.
 */
static int parse_plain(struct word text, struct event_spec *spec, struct pebt_error *err)
{
	struct word name = text, modifiers = word_split_last(&name, ':');
	bool has_modifiers = name.text && word_span(modifiers, MODIFIERS) == modifiers.size;

	word_copy(has_modifiers ? name : text, spec->name, sizeof(spec->name));
	return has_modifiers ? apply_modifiers(spec, modifiers, err) : 0;
}

static int check_member(const struct event_spec *spec, struct pebt_error *err)
{
	const char *wish = spec->branch_filter               ? "branches"
			   : spec->precision                 ? "precision"
			   : spec->period || spec->frequency ? "period"
							     : NULL;

	if (!wish)
		return 0;
	return error_set(err, PEBT_EINVAL,
			 "it is only read with the samples of its group's first event, so it can "
			 "have no %s",
			 wish);
}

static int add_event(event_specs *specs, struct word text, bool is_member, struct pebt_error *err)
{
	struct event_spec spec = { .is_member = is_member };
	int ret = 0;

	if (!text.size || text.size >= EVENT_TEXT_SIZE)
		ret = error_set(err, PEBT_EINVAL, "it is %s", text.size ? "too long" : "empty");
	else if (memchr(text.text, '/', text.size))
		ret = parse_with_terms(text, &spec, err);
	else if (!parse_as_dtrace(text, &spec))
		ret = parse_plain(text, &spec, err);
	if (ret == 0 && spec.precision && spec.has_no_precision)
		ret = error_set(err, PEBT_EINVAL, "it cannot have both p and precise=0");
	if (ret == 0 && is_member)
		ret = check_member(&spec, err);
	if (ret < 0)
		error_add_context(err, "event '%.*s'", WORD(text));
	return ret < 0 || array_append(specs, spec) ? ret : error_no_memory(err);
}

/* Takes the text up to the first comma that is neither among terms nor in a group. */
static struct word next_item(struct word *list)
{
	bool in_terms = false, in_group = false;
	struct word item = { .text = list->text };

	for (; item.size < list->size; item.size++) {
		char letter = item.text[item.size];

		if (letter == ',' && !in_terms && !in_group)
			break;
		in_terms ^= letter == '/';
		in_group = letter == '{' || (in_group && letter != '}');
	}
	*list = item.size < list->size ? word_after(*list, item.size + 1) : (struct word){ 0 };
	return word_trim(item);
}

/* The privilege of a group is that of each event in it, and its precision that of the first. */
static int add_group(event_specs *specs, struct word text, struct pebt_error *err)
{
	struct word modifiers = word_after(text, 1), members = word_split(&modifiers, '}');
	struct event_spec shared = { 0 };
	size_t first = specs->count;
	int ret = modifiers.text ? 0 : error_set(err, PEBT_EINVAL, "it needs a closing brace");

	word_take_prefix(&modifiers, ":");
	if (ret == 0)
		ret = apply_modifiers(&shared, modifiers, err);
	while (members.text && ret == 0)
		ret = add_event(specs, next_item(&members), specs->count > first, err);
	if (ret < 0) {
		error_add_context(err, "group '%.*s'", WORD(text));
		return ret;
	}
	if (!specs->items[first].precision)
		specs->items[first].precision = shared.precision;
	for (size_t i = first; i < specs->count; i++)
		specs->items[i].privilege |= shared.privilege;
	return 0;
}

int event_specs_parse(event_specs *specs, const char *list, struct pebt_error *err)
{
	int ret = 0;

	for (struct word rest = word_of(list); rest.text && ret == 0;) {
		struct word item = next_item(&rest);

		ret = item.size && *item.text == '{' ? add_group(specs, item, err)
						     : add_event(specs, item, false, err);
	}
	return ret;
}

bool event_spec_is_clock(const struct event_spec *spec)
{
	return strcmp(spec->name, "cpu-clock") == 0 || strcmp(spec->name, "task-clock") == 0;
}

struct event_title event_spec_title(const struct event_spec *spec)
{
	struct event_title title;

	if (*spec->label || !*spec->terms)
		snprintf(title.text, sizeof(title.text), "%s",
			 *spec->label ? spec->label : spec->name);
	else
		snprintf(title.text, sizeof(title.text), "%s/%s/", spec->name, spec->terms);
	return title;
}
