/* SPDX-License-Identifier: MIT */
/* Loads a large library only when it is needed, so that it does not slow every start. */
#ifndef BASE_LATE_LIBRARY_H
#define BASE_LATE_LIBRARY_H

#include <dlfcn.h>
#include <sys/auxv.h>

/* NULL if it is not installed, or the program is static, and so has no loader. */
static inline void *late_library_open(const char *soname)
{
	return getauxval(AT_BASE) ? dlopen(soname, RTLD_LAZY) : NULL;
}

#define LATE_FUNCTION(library, function) ((__typeof__(&(function)))dlsym(library, #function))

#endif
