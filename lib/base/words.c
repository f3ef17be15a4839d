/* SPDX-License-Identifier: MIT */
#include "base/words.h"

#include "base/compiler.h"
#include "base/numbers.h"

struct unit {
	const char *suffix;
	uint64_t size;
};

static bool is_blank(char letter)
{
	return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

bool word_is(struct word word, const char *text)
{
	return word_take_prefix(&word, text) && !word.size;
}

static struct word skip_blanks(struct word word)
{
	while (word.size && is_blank(*word.text))
		word = word_after(word, 1);
	return word;
}

struct word word_trim(struct word word)
{
	while (word.size && is_blank(word.text[word.size - 1]))
		word.size--;
	return skip_blanks(word);
}

size_t word_span(struct word word, const char *set)
{
	size_t size = 0;

	while (size < word.size && word.text[size] && strchr(set, word.text[size]))
		size++;
	return size;
}

bool word_take_prefix(struct word *word, const char *prefix)
{
	size_t size = strlen(prefix);

	if (!word->text || word->size < size || memcmp(word->text, prefix, size) != 0)
		return false;
	*word = word_after(*word, size);
	return true;
}

bool word_take_suffix(struct word *word, const char *suffix)
{
	size_t size = strlen(suffix);

	if (word->size < size || !word_is(word_after(*word, word->size - size), suffix))
		return false;
	word->size -= size;
	return true;
}

struct word word_split(struct word *rest, char separator)
{
	const char *found = rest->size ? memchr(rest->text, separator, rest->size) : NULL;
	struct word first = { .text = rest->text,
			      .size = found ? (size_t)(found - rest->text) : rest->size };

	*rest = found ? word_after(*rest, first.size + 1) : (struct word){ 0 };
	return first;
}

struct word word_split_last(struct word *rest, char separator)
{
	size_t start = rest->size;
	struct word last;

	while (start && rest->text[start - 1] != separator)
		start--;
	last = word_after(*rest, start);
	*rest = start ? (struct word){ .text = rest->text, .size = start - 1 } : (struct word){ 0 };
	return last;
}

struct word word_next(struct word *rest)
{
	struct word all = skip_blanks(*rest);
	size_t size = 0;

	while (size < all.size && !is_blank(all.text[size]))
		size++;
	*rest = word_after(all, size);
	return (struct word){ .text = all.text, .size = size };
}

static unsigned digit_value(char letter)
{
	unsigned decimal = (unsigned)(letter - '0'), hex = (unsigned)((letter | ' ') - 'a');

	return decimal < 10 ? decimal : hex < 6 ? hex + 10 : UINT8_MAX;
}

static bool parse_digits(struct word word, unsigned base, uint64_t *number)
{
	uint64_t value = 0;

	for (size_t i = 0; i < word.size; i++) {
		unsigned digit = digit_value(word.text[i]);

		if (digit >= base || __builtin_mul_overflow(value, base, &value) ||
		    __builtin_add_overflow(value, digit, &value))
			return false;
	}
	*number = value;
	return word.size;
}

static bool take_hex_prefix(struct word *word)
{
	return word_take_prefix(word, "0x") || word_take_prefix(word, "0X");
}

bool word_to_number(struct word word, uint64_t *number)
{
	unsigned base = take_hex_prefix(&word) ? 16 : 10;

	return parse_digits(word, base, number);
}

bool word_to_hex(struct word word, uint64_t *number)
{
	take_hex_prefix(&word);
	return parse_digits(word, 16, number);
}

bool word_to_scaled(struct word word, uint64_t unit, uint64_t *number)
{
	struct word fraction = word, whole = word_split(&fraction, '.');
	uint64_t part = 0;

	*number = 0;
	if ((whole.size || !fraction.size) && !parse_digits(whole, 10, number))
		return false;
	for (size_t i = fraction.size; i-- > 0;) {
		if (digit_value(fraction.text[i]) >= 10)
			return false;
		part = (part + digit_value(fraction.text[i]) * unit) / 10;
	}
	return !__builtin_mul_overflow(*number, unit, number) &&
	       !__builtin_add_overflow(*number, part, number);
}

/* The last unit must have no suffix. */
static bool parse_with_unit(struct word word, const struct unit *units, uint64_t *number)
{
	while (*units->suffix && !word_take_suffix(&word, units->suffix))
		units++;
	return word_to_scaled(word_trim(word), units->size, number);
}

bool word_to_duration(struct word word, uint64_t *ns)
{
	static const struct unit units[] = {
		{ .suffix = "ns", .size = 1 },
		{ .suffix = "us", .size = 1000 },
		{ .suffix = "ms", .size = NS_PER_MS },
		{ .suffix = "s", .size = NS_PER_SECOND },
		{ .suffix = "m", .size = 60 * NS_PER_SECOND },
		{ .suffix = "min", .size = 60 * NS_PER_SECOND },
		{ .suffix = "h", .size = 3600 * NS_PER_SECOND },
		{ .suffix = "", .size = NS_PER_SECOND },
	};

	return parse_with_unit(word, units, ns);
}

bool word_to_size(struct word word, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ .suffix = "K", .size = 1 << 10 }, { .suffix = "k", .size = 1 << 10 },
		{ .suffix = "M", .size = 1 << 20 }, { .suffix = "m", .size = 1 << 20 },
		{ .suffix = "G", .size = 1 << 30 }, { .suffix = "g", .size = 1 << 30 },
		{ .suffix = "", .size = 1 }
	};

	if (!word_take_suffix(&word, "iB"))
		word_take_suffix(&word, "B");
	return parse_with_unit(word, units, bytes);
}

void word_copy(struct word word, char *text, size_t room)
{
	size_t size = min_u64(word.size, room - 1);

	if (size)
		memcpy(text, word.text, size);
	text[size] = '\0';
}
