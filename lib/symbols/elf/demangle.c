/* SPDX-License-Identifier: MIT */
#include "symbols/elf/demangle.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/words.h"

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

#ifdef HAVE_CXA_DEMANGLE

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the Itanium C++ ABI gives it this name. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

/* A suffix such as "@plt" is no part of the mangled name. */
const char *demangle(const char *name, struct arena *arena)
{
	size_t length = strcspn(name, "@");
	const char *mangled = strncmp(name, "_Z", 2) == 0 ? arena_copy(arena, name, length) : NULL;
	char *plain = mangled ? __cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
	const char *whole = plain ? arena_printf(arena, "%s%s", plain, name + length) : NULL;

	free(plain);
	return whole ? whole : name;
}

#else

const char *demangle(const char *name, struct arena *arena)
{
	(void)arena;
	return name;
}

#endif

/* A template's name has its return type before it, and any name may have parameters or a suffix. */
static bool is_short_for(const char *wanted, const char *name)
{
	size_t length = strlen(wanted);
	int depth = 0;

	for (const char *at = name; *at; at++) {
		if (!depth && (at == name || at[-1] == ' ') && strncmp(at, wanted, length) == 0 &&
		    (at[length] ? strchr("(<[.", at[length]) != NULL : at == name))
			return true;
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
	}
	return false;
}

bool symbol_is_called(const char *name, const char *demangled, const char *wanted)
{
	return strcmp(name, wanted) == 0 || is_short_for(wanted, demangled);
}

/* Other brackets are those of "(anonymous namespace)", "operator()", and Go's "main.(*T).f". */
struct word symbol_without_parameters(const char *name)
{
	for (const char *bracket = name; (bracket = strchr(bracket, '(')); bracket++) {
		struct word before = { .text = name, .size = (size_t)(bracket - name) },
			    rest = word_of(bracket);

		if (!word_take_prefix(&rest, "(anonymous ") && !word_take_suffix(&before, ".") &&
		    !word_take_suffix(&before, "operator"))
			return before;
	}
	return (struct word){ .text = name, .size = symbol_base_length(name) };
}
