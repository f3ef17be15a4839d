/* SPDX-License-Identifier: MIT */
/* The text of AArch64 instructions, from LLVM's disassembler. */
#include "symbols/isa/isa.h"

#ifdef LLVM_SONAME
#include <llvm-c/Disassembler.h>
#include <llvm/Config/llvm-config.h>
#include <pthread.h>
#include <stdio.h>

#include "base/compiler.h"
#include "base/late_library.h"

#if LLVM_VERSION_MAJOR >= 15
#define FEATURES "+all"
#else
#define FEATURES "+v9.3a,+aes,+sha2,+sha3,+sm4,+fullfp16,+fp16fml,+mte,+rand,+sme,+sve2"
#endif

/* One context serves the whole process, and one thread at a time. */
static pthread_once_t loading = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LLVMDisasmContextRef context;
static __typeof__(&LLVMDisasmInstruction) disassemble;

static void load(void)
{
	static const char *const initializers[] = { "LLVMInitializeAArch64TargetInfo",
						    "LLVMInitializeAArch64TargetMC",
						    "LLVMInitializeAArch64Disassembler" };
	void *library = late_library_open(LLVM_SONAME);

	for (size_t i = 0; i < COUNT_OF(initializers); i++) {
		void (*initialize)(void) =
			library ? (void (*)(void))dlsym(library, initializers[i]) : NULL;

		if (!initialize)
			return;
		initialize();
	}
	disassemble = LATE_FUNCTION(library, LLVMDisasmInstruction);
	context = LATE_FUNCTION(library, LLVMCreateDisasmCPUFeatures)("aarch64", "", FEATURES, NULL,
								      0, NULL, NULL);
	if (context)
		LATE_FUNCTION(library, LLVMSetDisasmOptions)
	(context, LLVMDisassembler_Option_PrintImmHex);
}

struct instruction_text aarch64_text(uint32_t word)
{
	struct instruction_text raw = { "" }, result;
	uint8_t bytes[sizeof(word)];
	char *tab;

	store_le(bytes, word, sizeof(bytes));
	pthread_once(&loading, load);
	pthread_mutex_lock(&lock);
	if (context)
		disassemble(context, bytes, sizeof(bytes), 0, raw.text, sizeof(raw.text));
	pthread_mutex_unlock(&lock);
	/* LLVM puts a tab before the mnemonic, and another after it. */
	snprintf(result.text, sizeof(result.text), "%s", raw.text + strspn(raw.text, "\t"));
	while ((tab = strchr(result.text, '\t')))
		*tab = ' ';
	return result;
}
#else
struct instruction_text aarch64_text(uint32_t word)
{
	(void)word;
	return (struct instruction_text){ "" };
}
#endif
