/* SPDX-License-Identifier: MIT */
#include "object/demangle.h"

#include <stdlib.h>
#include <string.h>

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
