lib_libtoolkit_a_SOURCES += \
	lib/table/addresses.c lib/table/addresses.h \
	lib/table/column.h \
	lib/table/document.h \
	lib/table/draft.c lib/table/draft.h \
	lib/table/flow_columns.c lib/table/flow_columns.h \
	lib/table/json.c lib/table/json.h \
	lib/table/layout.c \
	lib/table/shortening.c lib/table/shortening.h \
	lib/table/table.c lib/table/table.h \
	lib/table/widths.c lib/table/widths.h \
	lib/table/wrapping.c lib/table/wrapping.h
