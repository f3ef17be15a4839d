# SPDX-License-Identifier: MIT

check_PROGRAMS += tests/reference-decoder
tests_reference_decoder_SOURCES = \
	format-spec/reference/addresses.c \
	format-spec/reference/addresses.h \
	format-spec/reference/arena.c \
	format-spec/reference/arena.h \
	format-spec/reference/columns.c \
	format-spec/reference/columns.h \
	format-spec/reference/cursor.c \
	format-spec/reference/cursor.h \
	format-spec/reference/data.c \
	format-spec/reference/data.h \
	format-spec/reference/fail.c \
	format-spec/reference/fail.h \
	format-spec/reference/fields.c \
	format-spec/reference/fields.h \
	format-spec/reference/framing.c \
	format-spec/reference/framing.h \
	format-spec/reference/graph.c \
	format-spec/reference/graph.h \
	format-spec/reference/index.c \
	format-spec/reference/index.h \
	format-spec/reference/integers.c \
	format-spec/reference/integers.h \
	format-spec/reference/main.c \
	format-spec/reference/map.c \
	format-spec/reference/map.h \
	format-spec/reference/objects.c \
	format-spec/reference/objects.h \
	format-spec/reference/print.c \
	format-spec/reference/print.h \
	format-spec/reference/recordings.c \
	format-spec/reference/recordings.h \
	format-spec/reference/samples.c \
	format-spec/reference/samples.h \
	format-spec/reference/sideband.c \
	format-spec/reference/sideband.h \
	format-spec/reference/summary.c \
	format-spec/reference/summary.h \
	format-spec/reference/sums.c \
	format-spec/reference/sums.h \
	format-spec/reference/tables.c \
	format-spec/reference/tables.h \
	format-spec/reference/walk.c \
	format-spec/reference/walk.h
tests_reference_decoder_CPPFLAGS = $(ZSTD_CFLAGS)
tests_reference_decoder_LDADD = $(ZSTD_LIBS)

EXTRA_DIST += format-spec/README.md
