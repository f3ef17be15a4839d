/* SPDX-License-Identifier: MIT */
#include "symbols/names/demangle.h"

#include <string.h>

#include "base/buffer.h"
#include "base/compiler.h"
#include "base/words.h"

#ifdef HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1 /* or the header declares its own */
#include <libiberty/demangle.h>

/* The demanglers use stack in proportion to a symbol's length. */
enum {
	LONGEST_MANGLED = 4096,
	LONGEST_DEMANGLED = 1 << 16
};

static void take_part(const char *part, size_t size, void *context)
{
	struct buffer *plain = context;

	if (plain->size <= LONGEST_DEMANGLED)
		buffer_put(plain, part, size);
}

/* These forms of libiberty's calls never exit. Rust goes first, since its old symbols are valid
 * C++. */
static bool demangle_into(struct buffer *plain, const char *mangled)
{
	const int options = DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;

	if (rust_demangle_callback(mangled, DMGL_NO_OPTS, take_part, plain))
		return true;
	plain->size = 0;
	return cplus_demangle_v3_callback(mangled, options, take_part, plain);
}

/* A suffix such as "@plt" is no part of the mangled name. */
static const char *demangle_symbol(const char *name, struct arena *arena)
{
	struct word mangled = { .text = name, .size = strcspn(name, "@") };
	struct buffer plain = { 0 };
	char text[LONGEST_MANGLED];
	const char *whole = NULL;

	if (mangled.size >= sizeof(text))
		return name;
	word_copy(mangled, text, sizeof(text));
	if (demangle_into(&plain, text) && plain.size && plain.size <= LONGEST_DEMANGLED)
		whole = arena_printf(arena, "%.*s%s", (int)plain.size, (const char *)plain.data,
				     name + mangled.size);
	arena->failed |= plain.failed;
	buffer_free(&plain);
	return whole ? whole : name;
}
#else
static const char *demangle_symbol(const char *name, struct arena *arena)
{
	(void)arena;
	return name;
}
#endif

/* V8 marks which of its compilers made the code, as in "JS:*parse". The function is the same. */
static const char *without_tier(const char *name, struct arena *arena)
{
	static const char *const kinds[] = { "Eval:", "Function:", "JS:", "LazyCompile:",
					     "Script:" };

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		struct word rest = word_of(name);
		const char *plain;

		if (!word_take_prefix(&rest, kinds[i]))
			continue;
		plain = arena_printf(arena, "%s%s", kinds[i], rest.text + word_span(rest, "~^+*'"));
		return plain ? plain : name;
	}
	return name;
}

const char *demangle(const char *name, struct arena *arena)
{
	bool is_mangled = strncmp(name, "_Z", 2) == 0 || strncmp(name, "_R", 2) == 0;

	return is_mangled ? demangle_symbol(name, arena) : without_tier(name, arena);
}
