/* SPDX-License-Identifier: MIT */
#include "table/widths.h"

#include "base/compiler.h"
#include "base/numbers.h"

/* wcwidth() would answer by the caller's locale, which a library must not set. */
static size_t width_of_character(uint32_t character)
{
	static const struct {
		uint32_t first, last, width;
	} unusual[] = {
		{ 0x300, 0x36f, 0 },     { 0x483, 0x489, 0 },     { 0x591, 0x5bd, 0 },
		{ 0x64b, 0x65f, 0 },     { 0xe34, 0xe3a, 0 },     { 0xe47, 0xe4e, 0 },
		{ 0x1100, 0x115f, 2 },   { 0x1160, 0x11ff, 0 },   { 0x1ab0, 0x1aff, 0 },
		{ 0x1dc0, 0x1dff, 0 },   { 0x200b, 0x200f, 0 },   { 0x20d0, 0x20ff, 0 },
		{ 0x2e80, 0x303e, 2 },   { 0x3041, 0x3098, 2 },   { 0x3099, 0x309a, 0 },
		{ 0x309b, 0xa4cf, 2 },   { 0xac00, 0xd7a3, 2 },   { 0xf900, 0xfaff, 2 },
		{ 0xfe00, 0xfe0f, 0 },   { 0xfe20, 0xfe2f, 0 },   { 0xfe30, 0xfe6f, 2 },
		{ 0xff01, 0xff60, 2 },   { 0xffe0, 0xffe6, 2 },   { 0x1f300, 0x1faff, 2 },
		{ 0x20000, 0x3fffd, 2 }, { 0xe0100, 0xe01ef, 0 },
	};

	for (size_t i = 0; i < COUNT_OF(unusual) && character >= unusual[i].first; i++)
		if (character <= unusual[i].last)
			return unusual[i].width;
	return 1;
}

/* Removes the first character, and gives its width. */
static size_t take_character(struct word *text)
{
	const uint8_t *bytes = (const uint8_t *)text->text;
	uint32_t character = *bytes & (*bytes >= 0xe0 ? 0x0f : *bytes >= 0xc0 ? 0x1f : 0x7f);
	size_t size = 1;

	if (word_take_prefix(text, "\033[")) {
		*text = word_after(*text, min_u64(word_span(*text, "0123456789") + 1, text->size));
		return 0;
	}
	for (; size < text->size && (bytes[size] & 0xc0) == 0x80; size++)
		character = character << 6 | (bytes[size] & 0x3f);
	*text = word_after(*text, size);
	return width_of_character(character);
}

size_t width_of(struct word text)
{
	size_t width = 0;

	/* Nearly all text is printable ASCII. */
	while (width < text.size && text.text[width] >= ' ' && text.text[width] <= '~')
		width++;
	for (text = word_after(text, width); text.size;)
		width += take_character(&text);
	return width;
}

struct word start_within(struct word text, size_t width)
{
	struct word start = { .text = text.text }, rest = text;

	for (size_t used = 0; rest.size && (used += take_character(&rest)) <= width;)
		start.size = text.size - rest.size;
	return start;
}

struct word end_within(struct word text, size_t width)
{
	for (size_t left = width_of(text); left > width;)
		left -= take_character(&text);
	return word_after(text, start_within(text, 0).size);
}
