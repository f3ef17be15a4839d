/* SPDX-License-Identifier: MIT */
#include "symbols/names/name_tokens.h"

#include <ctype.h>

#include "base/compiler.h"
#include "base/numbers.h"

size_t abi_tag_size(const char *text)
{
	return strncmp(text, "[abi:", strlen("[abi:")) == 0 && strchr(text, ']')
		       ? strcspn(text, "]") + 1
		       : 0;
}

static bool is_letter(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

static size_t operator_size(const char *text)
{
	static const char *const with_brackets[] = { "()", "<=>", "<<=", ">>=", "->*", "<<",
						     ">>", "<=",  ">=",  "->",  "<",   ">" };

	for (size_t i = 0; i < COUNT_OF(with_brackets); i++)
		if (strncmp(text, with_brackets[i], strlen(with_brackets[i])) == 0)
			return strlen(with_brackets[i]) +
			       (strncmp(text + strlen(with_brackets[i]), " <", 2) == 0);
	return *text == ' ' ? 1 : strspn(text, "=-+*/%&|^!~,[]");
}

size_t text_size(const char *text)
{
	size_t size = 0;

	while (is_letter(text[size]))
		size++;
	if (word_is((struct word){ .text = text, .size = size }, "operator"))
		return size + operator_size(text + size);
	return strncmp(text, "->", 2) == 0 ? 2 : max_u64(size, 1);
}

size_t list_size(const char *text)
{
	size_t rounds = 0, angles = 0;

	for (size_t size = 0; text[size];) {
		char bracket = text[size];

		size += text_size(text + size);
		/* Within round brackets, an angle may be a comparison. */
		if (bracket == '(' || (bracket == ')' && rounds))
			rounds = bracket == '(' ? rounds + 1 : rounds - 1;
		else if (!rounds && (bracket == '<' || bracket == '>'))
			angles = bracket == '<' ? angles + 1 : angles - 1;
		if (!rounds && !angles)
			return size;
	}
	return 0;
}

/*
 * A list follows a name directly. Other brackets are part of the name, as in "(anonymous
 * namespace)", Go's "main.(*T).f" and Rust's "<T as Trait>::f".
 */
struct token next_token(struct token last)
{
	const char *text = last.word.text + last.word.size;
	bool follows_name =
		last.kind != TOKEN_TEXT ||
		(last.word.size && (is_letter(*last.word.text) || *last.word.text == ']' ||
				    (*last.word.text == ':' && *text == '<')));
	struct token token = { .word.text = text };

	if (follows_name && (*text == '<' || *text == '(')) {
		token.kind = *text == '<' ? TOKEN_ARGUMENTS : TOKEN_PARAMETERS;
		token.word.size = list_size(text);
	} else if (abi_tag_size(text)) {
		token.kind = TOKEN_ABI_TAG;
		token.word.size = abi_tag_size(text);
	} else {
		token.word.size = *text ? text_size(text) : 0;
	}
	return token.word.size ? token : (struct token){ .word = word_of(text) };
}

struct token first_token(const char *name)
{
	return next_token((struct token){ .word.text = name });
}

size_t depth_after(struct token token, size_t depth)
{
	if (token.kind != TOKEN_TEXT)
		return depth;
	return strchr("(<{", *token.word.text) ? depth + 1
					       : depth - (depth && strchr(")>}", *token.word.text));
}

const char *without_return_type(const char *name)
{
	size_t depth = 0;

	if (!strstr(name, ">("))
		return name;
	for (struct token token = first_token(name);
	     token.word.size && (depth || token.kind != TOKEN_PARAMETERS);
	     token = next_token(token)) {
		depth = depth_after(token, depth);
		if (!depth && *token.word.text == ' ')
			name = token.word.text + 1;
	}
	return name;
}

size_t piece_size(const char *text)
{
	size_t size = *text == '<' || *text == '(' ? list_size(text) : 0;

	return size || !*text ? size : text_size(text);
}
