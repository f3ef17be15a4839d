noinst_LIBRARIES += tools/libcommands.a
tools_libcommands_a_SOURCES = \
	tools/cli/answering.c tools/cli/answering.h \
	tools/cli/comparing.c tools/cli/comparing.h \
	tools/cli/console.c tools/cli/console.h \
	tools/cli/editing.c tools/cli/editing.h \
	tools/cli/finding.c tools/cli/finding.h \
	tools/cli/heap.c tools/cli/heap.h \
	tools/cli/histories.c tools/cli/histories.h \
	tools/cli/named_function.c tools/cli/named_function.h \
	tools/cli/options.c tools/cli/options.h \
	tools/cli/reading.c tools/cli/reading.h \
	tools/cli/writing.c tools/cli/writing.h \
	tools/commands/blocks.c \
	tools/commands/branches.c \
	tools/commands/calls.c \
	tools/commands/commands.c tools/commands/commands.h \
	tools/commands/diff.c \
	tools/commands/dump.c \
	tools/commands/embed.c \
	tools/commands/export.c \
	tools/commands/export/callgrind.c \
	tools/commands/export/dataset.c \
	tools/commands/export/exporting.c tools/commands/export/exporting.h \
	tools/commands/export/object.c \
	tools/commands/export/samples.c \
	tools/commands/export/stacks.c \
	tools/commands/filter.c \
	tools/commands/history.c \
	tools/commands/hot.c \
	tools/commands/import.c \
	tools/commands/info.c \
	tools/commands/latency.c \
	tools/commands/loops.c \
	tools/commands/mem.c \
	tools/commands/merge.c \
	tools/commands/mix.c tools/commands/mix_counts.h \
	tools/commands/paths.c \
	tools/commands/recover.c \
	tools/commands/redact.c \
	tools/commands/report.c \
	tools/commands/summary.c \
	tools/commands/timeline.c \
	tools/commands/verify.c

command_libs = tools/libcommands.a $(toolkit_libs) $(SODIUM_LIBS)

bin_PROGRAMS = pebt
pebt_SOURCES = tools/pebt.c
pebt_LDADD = $(command_libs)
linked_commands = blocks branches dump filter merge

if CAPTURE
tools_libcommands_a_SOURCES += tools/cli/recording.c tools/cli/recording.h \
	tools/commands/bench.c tools/commands/list.c tools/commands/record.c tools/commands/recorder.c \
	tools/commands/selftest.c
linked_commands += record

# The recorder to copy to a target. The pebt-record in bindir is a link to pebt, which has software branches too.
pebt_record_SOURCES = tools/pebt_record.c
pebt_record_CPPFLAGS = $(AM_CPPFLAGS)
if STATIC_RECORDER
pkglibexec_PROGRAMS = pebt-record
# These are compiled again without the libraries that are only shared, so the archives' copies are never linked.
pebt_record_SOURCES += \
	lib/capture/step/unavailable.c \
	lib/symbols/isa/aarch64_text.c \
	lib/symbols/isa/x86.c \
	lib/symbols/isa/x86_moves.c \
	lib/symbols/search/debuginfod.c \
	lib/symbols/unwind/x86_frames.c \
	lib/symbols/unwind/x86_prologue.c
pebt_record_CPPFLAGS += -UHAVE_ZYDIS -UHAVE_DEBUGINFOD -ULLVM_SONAME
pebt_record_LDFLAGS = -all-static -Wl,--gc-sections,--strip-all
pebt_record_LDADD = tools/libcommands.a lib/libtoolkit.a lib/libtrace.la $(PFM_LIBS)
else
noinst_PROGRAMS = pebt-record
pebt_record_LDADD = tools/libcommands.a $(toolkit_libs)
endif
endif

dist_pkgdata_DATA = tools/pebt.magic
completiondir = $(datadir)/bash-completion/completions
EXTRA_DIST += tools/completion.bash tools/help_to_man.awk

# The program that was just built prints the text of its man pages.
if CAN_RUN
all-local: man/pebt.1
endif

man/pebt.1: pebt$(EXEEXT) $(srcdir)/tools/help_to_man.awk
	$(AM_V_GEN)$(MKDIR_P) man && \
	for command in $$(./pebt --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p') ""; do \
		name=pebt$${command:+-$$command}; \
		./pebt $$command --help >man/help && \
		$(AWK) -v name=$$name -v version=$(VERSION) -f $(srcdir)/tools/help_to_man.awk man/help >man/$$name.1 || exit; \
	done

clean-local:
	rm -rf man

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(completiondir)" "$(DESTDIR)$(mandir)/man1"
	$(INSTALL_DATA) $(srcdir)/tools/completion.bash "$(DESTDIR)$(completiondir)/pebt"
	test ! -d man || $(INSTALL_DATA) man/*.1 "$(DESTDIR)$(mandir)/man1"

install-exec-hook:
	cd "$(DESTDIR)$(bindir)" && for command in $(linked_commands); do \
		rm -f pebt-$$command && $(LN_S) pebt pebt-$$command || exit; \
	done

uninstall-hook:
	for command in $(linked_commands); do rm -f "$(DESTDIR)$(bindir)/pebt-$$command"; done
	rm -f "$(DESTDIR)$(completiondir)/pebt" "$(DESTDIR)$(mandir)/man1/"pebt.1 "$(DESTDIR)$(mandir)/man1/"pebt-*.1
