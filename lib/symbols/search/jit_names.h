/* SPDX-License-Identifier: MIT */
/* Finds the names of the code that a process generated. */
#ifndef SYMBOLS_SEARCH_JIT_NAMES_H
#define SYMBOLS_SEARCH_JIT_NAMES_H

#include "model/provenance.h"
#include "symbols/search/binary.h"

/* Where a process's files are, as far as that is known. */
struct jit_files {
	const char *dump;
	const char *contained_map; /* if it is in a container; else it is /tmp/perf-PID.map */
	bool was_asked;            /* whether it is in one */
};

struct jit_search {
	const char *root, *pid;
	struct jit_files files;
	struct provenance
		lifetime; /* a file that was last written outside it is another process's */
};

/* Sets the binary's symbols, and its remark if a file cannot be used. False when memory runs out.
 */
bool jit_names_read(struct binary *binary, const struct jit_search *search);

/* Tells how the common runtimes are made to name their code. */
#define JIT_NAMES_ADVICE                                                                           \
	"a JIT compiler must be asked for them: node --perf-basic-prof, java "                     \
	"-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, DOTNET_PerfMapEnabled=1, or "      \
	"python -X perf"

#endif
