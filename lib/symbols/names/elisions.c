/* SPDX-License-Identifier: MIT */
#include "symbols/names/elisions.h"

#include "symbols/names/name_tokens.h"

struct reading {
	const char *label, *name;
};

static bool is_at_ellipsis(const char *text)
{
	return strncmp(text, ELLIPSIS, strlen(ELLIPSIS)) == 0;
}

static bool is_one_of(char letter, const char *set)
{
	return letter && strchr(set, letter);
}

/* Where an ellipsis in a list ends, given what follows it in the label; or NULL. */
static const char *skip_in_list(const char *name, char before, char after)
{
	const char *stops = after == ',' ? ",>)" : is_one_of(after, ">)") ? ">)" : "<(,>)";
	const char *end = name;

	while (*end && !strchr(stops, *end))
		end += piece_size(end);
	/* A short list is never left out whole. */
	if (before != ' ' && is_one_of(after, ">)"))
		return (size_t)(end - name) + strlen("<>") > LONGEST_LIST_SHOWN ? end : NULL;
	return end > name ? end : NULL;
}

/* Reads up to the label's end, or to an ellipsis that stands for any text. */
static bool read_stretch(struct reading *at)
{
	for (char before = '\0'; *at->label;) {
		if (is_at_ellipsis(at->label) && !is_at_ellipsis(at->name)) {
			char after = at->label[strlen(ELLIPSIS)];

			if (!is_one_of(before, "<( ") || !is_one_of(after, "<(,>)"))
				return true;
			at->name = skip_in_list(at->name, before, after);
			at->label += strlen(ELLIPSIS);
			if (!at->name)
				return false;
		} else if (*at->label == *at->name) {
			before = *at->label++;
			at->name++;
		} else if (abi_tag_size(at->name)) {
			at->name += abi_tag_size(at->name);
		} else if (*at->name == ' ' && *at->label == '>') {
			at->name++;
		} else {
			return false;
		}
	}
	return true;
}

/* The parameters, and the suffix of a copy, need not be typed. */
static bool is_all_read(struct reading at)
{
	at.name += abi_tag_size(at.name);
	return !*at.name || strncmp(at.name, " [clone ", strlen(" [clone ")) == 0 ||
	       (*at.name == '(' && !strstr(at.name + list_size(at.name), "::"));
}

/* As in a glob, the first place where a stretch fits is as good as any later one. */
static bool find_stretch(struct reading *at)
{
	for (const char *start = at->name;; start++) {
		struct reading tried = { .label = at->label, .name = start };

		if (read_stretch(&tried) && (*tried.label || is_all_read(tried))) {
			*at = tried;
			return true;
		}
		if (!*start)
			return false;
	}
}

static bool reads_as(struct reading at)
{
	if (!read_stretch(&at))
		return false;
	while (*at.label) {
		at.label += strlen(ELLIPSIS);
		if (!find_stretch(&at))
			return false;
	}
	return is_all_read(at);
}

bool elided_name_matches(const char *label, const char *name)
{
	return (strstr(label, ELLIPSIS) || strstr(label, ">>")) &&
	       (reads_as((struct reading){ .label = label, .name = without_return_type(name) }) ||
		reads_as((struct reading){ .label = label, .name = name }));
}
