pkginclude_HEADERS = \
	lib/include/pebt/error.h \
	lib/include/pebt/program.h \
	lib/include/pebt/query.h \
	lib/include/pebt/reader.h \
	lib/include/pebt/recording.h \
	lib/include/pebt/sample.h \
	lib/include/pebt/version.h \
	lib/include/pebt/writer.h

# libpebt is the first, with only its API exported. The tools and the tests link these two instead.
noinst_LTLIBRARIES = lib/libtrace.la
noinst_LIBRARIES = lib/libtoolkit.a

lib_LTLIBRARIES = libpebt.la
libpebt_la_SOURCES =
libpebt_la_LIBADD = lib/libtrace.la $(ZYDIS_LIBS)
libpebt_la_LDFLAGS = -version-info 2:0:2 -Wl,--version-script=$(srcdir)/lib/libpebt.map
EXTRA_libpebt_la_DEPENDENCIES = $(srcdir)/lib/libpebt.map
pkgconfig_DATA = libpebt.pc
EXTRA_DIST += lib/libpebt.map

# The page's viewer is built in, as C strings.
include lib/render/page/viewer/files.am
# The dot keeps make from building the folder out of viewer.c.
EXTRA_DIST += lib/render/page/embed.sh lib/render/page/viewer/.
CLEANFILES = lib/render/page/assets.inc
lib/render/page/page.$(OBJEXT): lib/render/page/assets.inc
lib/render/page/assets.inc: $(srcdir)/lib/render/page/embed.sh $(addprefix $(srcdir)/lib/render/page/viewer/,$(viewer_files))
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $< $(srcdir)/lib/render/page/viewer $(viewer_files) >$@.new && mv $@.new $@

# Its users add Zydis, which the static recorder cannot have.
lib_libtrace_la_LIBADD = $(ZSTD_LIBS) $(DW_LIBS) $(ELF_LIBS) $(DEMANGLE_LIBS) $(LZMA_LIBS) $(ZLIB_LIBS) -lm
lib_libtrace_la_SOURCES =
lib_libtoolkit_a_SOURCES =

include lib/analysis/Makefile.am
include lib/base/Makefile.am
include lib/compare/Makefile.am
include lib/decode/Makefile.am
include lib/edit/Makefile.am
include lib/export/Makefile.am
include lib/format/Makefile.am
include lib/import/Makefile.am
include lib/model/Makefile.am
include lib/program/Makefile.am
include lib/query/Makefile.am
include lib/render/Makefile.am
include lib/symbols/Makefile.am
include lib/table/Makefile.am

if CAPTURE
pkginclude_HEADERS += kmod/pebt_device.h
include lib/capture/Makefile.am
endif
