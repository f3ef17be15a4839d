lib_libtoolkit_a_SOURCES += \
	lib/edit/field_rules.c \
	lib/edit/pseudonyms.c lib/edit/pseudonyms.h \
	lib/edit/redaction.c lib/edit/redaction.h \
	lib/edit/redaction_key.c
