/* SPDX-License-Identifier: MIT */
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
	NOT_UTF8 = -1,
	MAX_DIGITS = sizeof("18,446,744,073,709,551,615"),
};

void put_plain(struct buffer *out, const char *text)
{
	buffer_put(out, text, strlen(text));
}

void put_format(struct buffer *out, const char *format, ...)
{
	va_list arguments;
	size_t size;
	char *to;

	va_start(arguments, format);
	size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);
	to = (char *)buffer_extend(out, size);
	if (!to)
		return;
	va_start(arguments, format);
	vsnprintf(to, size, format, arguments);
	va_end(arguments);
	out->size--;
}

/* Gives the next code point, and its length; or NOT_UTF8 for one byte. */
static int32_t next_character(const char *text, size_t *length)
{
	static const int32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;
	size_t count = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	int32_t character = bytes[0] & 0x7f >> count;

	*length = 1;
	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return NOT_UTF8;
	for (size_t i = 1; i < count; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return NOT_UTF8;
		character = character << 6 | (bytes[i] & 0x3f);
	}
	if (character < least[count] || character > 0x10ffff ||
	    (character >= 0xd800 && character < 0xe000))
		return NOT_UTF8;
	*length = count;
	return character;
}

static bool is_harmless(int32_t character)
{
	bool is_control = character < ' ' || (character >= 0x7f && character < 0xa0);
	bool reorders_lines = (character >= 0x2028 && character <= 0x202e) ||
			      (character >= 0x2066 && character <= 0x2069);

	return !is_control && !reorders_lines;
}

/* Replaces each character of `special` with the string at the same index in `replacements`. */
static void put_escaped(struct buffer *out, const char *text, const char *special,
			const char *const *replacements)
{
	for (size_t length; *text; text += length) {
		size_t plain = 0;
		const char *found;

		/* Most text is all printable ASCII, which goes in one piece. */
		while (text[plain] >= ' ' && text[plain] <= '~' &&
		       !(*special && strchr(special, text[plain])))
			plain++;
		buffer_put(out, text, plain);
		text += plain;
		if (!*text)
			break;
		found = strchr(special, *text);
		if (!is_harmless(next_character(text, &length)))
			for (size_t i = 0; i < length; i++)
				put_format(out, "\\x%02x", (uint8_t)text[i]);
		else if (found)
			put_plain(out, replacements[found - special]);
		else
			buffer_put(out, text, length);
	}
}

void put_shown(struct buffer *out, const char *text)
{
	put_escaped(out, text, "", &text);
}

void put_markdown_text(struct buffer *out, const char *text)
{
	put_escaped(out, text, "\\`*_[]<>&|~$#@/",
		    (const char *[]){ "\\\\", "\\`", "\\*", "\\_", "\\[", "\\]", "\\<", "\\>",
				      "\\&", "\\|", "\\~", "\\$", "#<!---->", "@<!---->",
				      "/<!---->" });
}

void put_markdown_code(struct buffer *out, const char *text)
{
	put_plain(out, "`");
	put_escaped(out, *text ? text : " ", "`|\\", (const char *[]){ "\\x60", "\\|", "\\x5c" });
	put_plain(out, "`");
}

void put_shell_word(struct buffer *out, const char *text)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:@_";
	const char *quote = *text && !text[strspn(text, plain)] ? "" : "'";

	put_plain(out, quote);
	put_escaped(out, text, "'", (const char *[]){ "'\\''" });
	put_plain(out, quote);
}

void put_json_string(struct buffer *out, const char *text)
{
	const char *unwritten = text;

	put_plain(out, "\"");
	for (size_t length; *text; text += length) {
		int32_t character = next_character(text, &length);

		if (is_harmless(character) && character != '"' && character != '\\')
			continue;
		buffer_put(out, unwritten, (size_t)(text - unwritten));
		unwritten = text + length;
		if (is_harmless(character))
			put_format(out, "\\%c", character);
		else
			put_format(out, "\\u%04x",
				   character == NOT_UTF8 ? 0xfffd : (unsigned)character);
	}
	put_plain(out, unwritten);
	put_plain(out, "\"");
}

void put_csv_field(struct buffer *out, const char *text)
{
	bool quoted = strpbrk(text, ",;\"");
	char first = text[strspn(text, " ")];

	put_plain(out, quoted ? "\"" : "");
	put_plain(out, first && strchr("=+-@", first) ? "'" : "");
	put_escaped(out, text, "\"", (const char *[]){ "\"\"" });
	put_plain(out, quoted ? "\"" : "");
}

static ALWAYS_INLINE void put_digits(struct buffer *out, uint64_t value, bool grouped)
{
	char digits[MAX_DIGITS], *end = digits + sizeof(digits), *first = end;
	unsigned count = 0;

	do {
		if (grouped && count && count % 3 == 0)
			*--first = ',';
		*--first = (char)('0' + value % 10);
		value /= 10;
		count++;
	} while (value);
	buffer_put(out, first, (size_t)(end - first));
}

void put_decimal(struct buffer *out, uint64_t value)
{
	put_digits(out, value, false);
}

void put_signed(struct buffer *out, int64_t value)
{
	put_plain(out, value < 0 ? "-" : "");
	put_decimal(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void put_bare_hex(struct buffer *out, uint64_t value)
{
	uint8_t digits[MAX_DIGITS];

	buffer_put(out, digits, (size_t)(store_hex(digits, value) - digits));
}

void put_hex(struct buffer *out, uint64_t value)
{
	buffer_put(out, "0x", 2);
	put_bare_hex(out, value);
}

void put_grouped(struct buffer *out, uint64_t value)
{
	put_digits(out, value, true);
}

void put_count(struct buffer *out, uint64_t count, const char *one, const char *many)
{
	put_grouped(out, count);
	put_format(out, " %s", count == 1 ? one : many);
}
