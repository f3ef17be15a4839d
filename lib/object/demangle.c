/* SPDX-License-Identifier: MIT */
#include "object/demangle.h"

#include <stdlib.h>
#include <string.h>

#ifdef HAVE_CXA_DEMANGLE

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the Itanium C++ ABI gives it this name. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

const char *demangle(const char *name, struct arena *arena)
{
	char *plain = strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
	const char *copy = arena_string(arena, plain);

	free(plain);
	return copy ? copy : name;
}

#else

const char *demangle(const char *name, struct arena *arena)
{
	(void)arena;
	return name;
}

#endif
