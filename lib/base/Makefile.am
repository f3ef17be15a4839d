lib_libtrace_la_SOURCES += \
	lib/base/arena.c lib/base/arena.h \
	lib/base/array.c lib/base/array.h \
	lib/base/bit_set.h \
	lib/base/buffer.c lib/base/buffer.h \
	lib/base/compiler.h \
	lib/base/crc32c.c lib/base/crc32c.h \
	lib/base/cursor.c lib/base/cursor.h \
	lib/base/error.c lib/base/error.h \
	lib/base/file_image.c lib/base/file_image.h \
	lib/base/gzip.c lib/base/gzip.h \
	lib/base/hash.c lib/base/hash.h \
	lib/base/histograms.c lib/base/histograms.h \
	lib/base/huge_pages.c lib/base/huge_pages.h \
	lib/base/input.c lib/base/input.h \
	lib/base/key_table.c lib/base/key_table.h \
	lib/base/nearest.c lib/base/nearest.h \
	lib/base/notes.c lib/base/notes.h \
	lib/base/late_library.h \
	lib/base/numbers.h \
	lib/base/output.c lib/base/output.h \
	lib/base/sink.c lib/base/sink.h \
	lib/base/sized_struct.c lib/base/sized_struct.h \
	lib/base/sort.c lib/base/sort.h \
	lib/base/string_table.c lib/base/string_table.h \
	lib/base/text.c lib/base/text.h \
	lib/base/word_map.c lib/base/word_map.h \
	lib/base/words.c lib/base/words.h \
	lib/base/workers.c lib/base/workers.h
