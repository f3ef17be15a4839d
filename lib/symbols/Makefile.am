lib_libtrace_la_SOURCES += \
	lib/symbols/dwarf/debug_info.h lib/symbols/dwarf/dwarf_file.h lib/symbols/dwarf/dwarf_tree.h \
	lib/symbols/elf/debug_segments.c \
	lib/symbols/elf/eh_frame.c \
	lib/symbols/elf/elf_file.c lib/symbols/elf/elf_file.h \
	lib/symbols/elf/elf_plt.c \
	lib/symbols/elf/elf_symbols.c lib/symbols/elf/elf_symbols.h \
	lib/symbols/elf/go_table.c \
	lib/symbols/elf/mini_debuginfo.c \
	lib/symbols/embed/embedder.c lib/symbols/embed/embedder.h \
	lib/symbols/embed/excerpt.c lib/symbols/embed/excerpt.h \
	lib/symbols/isa/aarch64.c \
	lib/symbols/isa/aarch64_text.c \
	lib/symbols/isa/isa.c lib/symbols/isa/isa.h \
	lib/symbols/isa/moves.h \
	lib/symbols/isa/x86.c \
	lib/symbols/isa/x86_moves.c \
	lib/symbols/isa/x86_registers.h \
	lib/symbols/jit/jit_clock.c lib/symbols/jit/jit_clock.h \
	lib/symbols/jit/jit_code.c lib/symbols/jit/jit_code.h \
	lib/symbols/jit/jitdump.c lib/symbols/jit/jit_formats.h \
	lib/symbols/jit/jitdump_lines.c lib/symbols/jit/jitdump_lines.h \
	lib/symbols/jit/perf_map.c \
	lib/symbols/names/demangle.c lib/symbols/names/demangle.h \
	lib/symbols/names/elisions.c lib/symbols/names/elisions.h \
	lib/symbols/names/function_labels.c lib/symbols/names/function_labels.h \
	lib/symbols/names/function_names.c lib/symbols/names/function_names.h \
	lib/symbols/names/name_tokens.c lib/symbols/names/name_tokens.h \
	lib/symbols/search/binary.c lib/symbols/search/binary.h \
	lib/symbols/search/debuginfod.c \
	lib/symbols/search/folders.c lib/symbols/search/folders.h \
	lib/symbols/search/jit_names.c lib/symbols/search/jit_names.h \
	lib/symbols/search/jit_registry.c \
	lib/symbols/search/known_branches.c \
	lib/symbols/search/search.c lib/symbols/search/search.h \
	lib/symbols/unwind/cfi.c lib/symbols/unwind/cfi.h \
	lib/symbols/unwind/chain_gaps.c \
	lib/symbols/unwind/frame_rules.c lib/symbols/unwind/frame_rules.h \
	lib/symbols/unwind/frame_search.c lib/symbols/unwind/frame_search.h \
	lib/symbols/unwind/frame_state.h \
	lib/symbols/unwind/sframe.c \
	lib/symbols/unwind/x86_decoded.h \
	lib/symbols/unwind/x86_frames.c \
	lib/symbols/unwind/x86_prologue.c \
	lib/symbols/unwind/unwind.c lib/symbols/unwind/unwind.h \
	lib/symbols/unwind/unwind_tables.c

if LIBDW
lib_libtrace_la_SOURCES += \
	lib/symbols/dwarf/dwarf_accesses.c \
	lib/symbols/dwarf/dwarf_file.c \
	lib/symbols/dwarf/dwarf_globals.c \
	lib/symbols/dwarf/dwarf_lines.c \
	lib/symbols/dwarf/dwarf_members.c \
	lib/symbols/dwarf/dwarf_scopes.c \
	lib/symbols/dwarf/dwarf_tree.c \
	lib/symbols/dwarf/dwarf_units.c
else
lib_libtrace_la_SOURCES += lib/symbols/dwarf/unavailable.c
endif
