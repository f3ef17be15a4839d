lib_libtrace_la_SOURCES += \
	lib/model/address_space.c lib/model/address_space.h \
	lib/model/contents.c lib/model/contents.h \
	lib/model/cpu_models.c lib/model/cpu_models.h \
	lib/model/data_source.c lib/model/data_source.h \
	lib/model/description.c lib/model/description.h \
	lib/model/draft.h \
	lib/model/events.c lib/model/events.h \
	lib/model/extent.c lib/model/extent.h \
	lib/model/loaded_objects.c lib/model/loaded_objects.h \
	lib/model/location.h \
	lib/model/mappings.c lib/model/mappings.h \
	lib/model/object_list.c lib/model/object_list.h \
	lib/model/order_queue.c lib/model/order_queue.h \
	lib/model/piece_tree.c \
	lib/model/processes.c lib/model/processes.h \
	lib/model/provenance.c lib/model/provenance.h \
	lib/model/range_faults.c lib/model/range_faults.h \
	lib/model/samples.c lib/model/samples.h \
	lib/model/span.c lib/model/span.h \
	lib/model/stored_hash.c lib/model/stored_hash.h \
	lib/model/tally.h
