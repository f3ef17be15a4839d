# pebt-record links only the first. The fuzzers link both.
noinst_LIBRARIES += tools/libcli.a tools/libcommands.a
tools_libcli_a_SOURCES = \
	tools/console.c tools/console.h \
	tools/finding.c tools/finding.h \
	tools/json.c tools/json.h \
	tools/options.c tools/options.h \
	tools/table.c tools/table.h \
	tools/table_layout.c \
	tools/writing.c tools/writing.h

tools_libcommands_a_SOURCES = \
	tools/blocks.c tools/blocks.h \
	tools/blocks_annotate.c \
	tools/blocks_dot.c \
	tools/blocks_table.c \
	tools/branches.c \
	tools/commands.c tools/commands.h \
	tools/diff.c tools/diff.h \
	tools/diff_json.c \
	tools/diff_open.c \
	tools/diff_text.c \
	tools/dump.c tools/dump.h \
	tools/dump_path.c \
	tools/dump_sample.c \
	tools/dump_sideband.c \
	tools/editing.c tools/editing.h \
	tools/embed.c \
	tools/export.c tools/export.h \
	tools/export_object.c \
	tools/export_samples.c \
	tools/export_stacks.c \
	tools/fields.c tools/fields.h \
	tools/filter.c \
	tools/heap.c tools/heap.h \
	tools/hot.c \
	tools/import.c \
	tools/import_options.c tools/import_options.h \
	tools/info.c tools/info.h \
	tools/info_json.c \
	tools/info_text.c \
	tools/mem.c \
	tools/merge.c \
	tools/prose.c tools/prose.h \
	tools/query.c tools/query.h \
	tools/reading.c tools/reading.h \
	tools/recover.c \
	tools/redact.c \
	tools/report.c tools/report.h \
	tools/report_assets.c \
	tools/report_charts.c \
	tools/report_code.c \
	tools/report_flow.c \
	tools/sites.c tools/sites.h \
	tools/stack_notes.c tools/stack_notes.h \
	tools/verify.c

command_libs = tools/libcommands.a tools/libcli.a $(toolkit_libs) $(SODIUM_LIBS)

bin_PROGRAMS = pebt
pebt_SOURCES = tools/pebt.c
pebt_LDADD = $(command_libs)

if CAPTURE
tools_libcli_a_SOURCES += tools/record.c tools/selftest.c
tools_libcommands_a_SOURCES += tools/list.c
bin_PROGRAMS += pebt-record
pebt_record_SOURCES = tools/pebt_record.c
pebt_record_LDADD = tools/libcli.a $(toolkit_libs)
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
	for command in $$(./pebt --help | sed -n '/^Commands:/,/^$$/s/^  \([a-z]*\) .*/\1/p') ""; do \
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

linked_commands = blocks branches dump filter merge

install-exec-hook:
	cd "$(DESTDIR)$(bindir)" && for command in $(linked_commands); do \
		rm -f pebt-$$command && $(LN_S) pebt pebt-$$command || exit; \
	done

uninstall-hook:
	for command in $(linked_commands); do rm -f "$(DESTDIR)$(bindir)/pebt-$$command"; done
	rm -f "$(DESTDIR)$(completiondir)/pebt" "$(DESTDIR)$(mandir)/man1/"pebt.1 "$(DESTDIR)$(mandir)/man1/"pebt-*.1
