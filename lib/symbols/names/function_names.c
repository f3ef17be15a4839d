/* SPDX-License-Identifier: MIT */
#include "symbols/names/function_names.h"

#include <fnmatch.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"
#include "base/numbers.h"
#include "base/words.h"
#include "symbols/names/elisions.h"
#include "symbols/names/name_tokens.h"

/* Only known suffixes count, since names in Go and Java contain dots too. */
static bool is_suffix(struct word word)
{
	static const char *const suffixes[] = { "__part", "__uniq",      "cold",       "constprop",
						"isra",   "llvm",        "localalias", "lto_priv",
						"part",   "specialized", "warm" };

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (word_is(word, suffixes[i]))
			return true;
	/* `pebt redact` turns suffixes into "part_" and a hash. */
	return (word.size && word_span(word, "0123456789") == word.size) ||
	       word_take_prefix(&word, "part_");
}

size_t symbol_base_length(const char *name)
{
	struct word base = word_of(name), rest = base;

	while (is_suffix(word_split_last(&rest, '.')) && rest.size)
		base = rest;
	return base.size;
}

bool symbols_are_one_function(const char *a, const char *b)
{
	size_t length;

	if (!strstr(a, ".cold") && !strstr(b, ".cold"))
		return false;
	length = symbol_base_length(a);
	return symbol_base_length(b) == length && strncmp(a, b, length) == 0;
}

static size_t append(struct short_name *name, size_t size, struct word word)
{
	word_copy(word, name->text + size, sizeof(name->text) - size);
	return min_u64(size + word.size, sizeof(name->text) - 1);
}

struct short_name name_shortened(const char *name)
{
	struct short_name shortened = { .text = "" };
	size_t size = 0;

	for (struct token token = first_token(without_return_type(name)); token.word.size;
	     token = next_token(token)) {
		struct word word = token.word;

		if (token.kind != TOKEN_TEXT && word.size > LONGEST_LIST_SHOWN)
			word = word_of(token.kind == TOKEN_ARGUMENTS ? "<...>" : "(...)");
		if (token.kind != TOKEN_ABI_TAG)
			size = append(&shortened, size, word);
	}
	return shortened;
}

/* A name up to its parameters. Those of an enclosing function, as a lambda has, are passed over. */
static struct short_name name_stem(const char *name, bool keeps_arguments)
{
	struct short_name stem = { .text = "" };
	size_t size = 0, depth = 0;

	for (struct token token = first_token(name); token.word.size; token = next_token(token)) {
		if (token.kind == TOKEN_PARAMETERS && !depth &&
		    !strstr(token.word.text + token.word.size, "::"))
			return stem;
		depth = depth_after(token, depth);
		if (token.kind == TOKEN_TEXT || (token.kind == TOKEN_ARGUMENTS && keeps_arguments))
			size = append(&stem, size, token.word);
	}
	/* A version, as in "memcpy@@GLIBC_2.14". */
	if (strstr(stem.text, "@@"))
		*strstr(stem.text, "@@") = '\0';
	stem.text[symbol_base_length(stem.text)] = '\0';
	return stem;
}

/* As Go's names have, such as "example.org/json.Parse". */
static const char *without_import_path(const char *name)
{
	const char *slash = memrchr(name, '/', strcspn(name, "([<: "));

	return slash && strchr(slash, '.') ? slash + 1 : name;
}

struct short_name name_in_brief(const char *name)
{
	static const char anonymous[] = "(anonymous namespace)::";
	struct short_name stem = name_stem(name_shortened(without_import_path(name)).text, false);
	const char *scopes[2] = { stem.text, stem.text };

	for (const char *at = stem.text; (at = strstr(at, "::")); at += strlen("::")) {
		scopes[0] = scopes[1];
		scopes[1] = at + strlen("::");
	}
	if (strncmp(scopes[0], anonymous, strlen(anonymous)) == 0)
		scopes[0] = scopes[1];
	memmove(stem.text, scopes[0], strlen(scopes[0]) + 1);
	return stem;
}

/* A name such as "[vdso]" or "operator[]" is not meant as a glob. */
bool name_matches(const char *pattern, const char *name)
{
	return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

/* Such as "JS:parse /app/a.js:1:14" from V8, or "py::Lexer.scan:/app/a.py" from CPython. */
static struct word script_function(struct word name)
{
	static const char *const kinds[] = { "Function:", "JS:", "LazyCompile:" };

	if (word_take_prefix(&name, "py::"))
		return word_split(&name, ':');
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (word_take_prefix(&name, kinds[i])) {
			const char *text = name.text;
			size_t accessor =
				word_take_prefix(&name, "get ") || word_take_prefix(&name, "set ")
					? strlen("get ")
					: 0;
			struct word own = word_split(&name, ' ');

			/* A function may also be called just "get". */
			return (struct word){ .text = text,
					      .size = accessor && !name.text
							      ? accessor - 1
							      : accessor + own.size };
		}
	}
	return (struct word){ 0 };
}

/* The JVM writes a return type first, as in "int app.Main.run(long)". NULL for any other name. */
static const char *java_method(const char *name)
{
	const char *method = name + strcspn(name, " (<:");
	size_t size;

	if (*method++ != ' ')
		return NULL;
	size = strcspn(method, " (:");
	return method[size] == '(' && memchr(method, '.', size) ? method : NULL;
}

static bool runtimes_function_matches(const char *pattern, const char *name)
{
	const char *method = java_method(name);
	struct word own = method ? (struct word){ .text = method, .size = strcspn(method, "(") }
				 : script_function(word_of(name));
	struct short_name plain;

	if (!own.size)
		return false;
	word_copy(own, plain.text, sizeof(plain.text));
	return name_matches(pattern, plain.text) || (method && name_matches(pattern, method));
}

bool function_matches(const char *pattern, const char *symbol, const char *name)
{
	if (name_matches(pattern, symbol) || name_matches(pattern, name) ||
	    runtimes_function_matches(pattern, name) || elided_name_matches(pattern, name))
		return true;
	return strpbrk(name, "(<.@") &&
	       (strcmp(pattern, name_shortened(name).text) == 0 ||
		name_matches(pattern, name_stem(without_return_type(name), false).text) ||
		name_matches(pattern, name_stem(without_return_type(name), true).text) ||
		name_matches(pattern, name_stem(name, true).text));
}
