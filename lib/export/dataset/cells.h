/* SPDX-License-Identifier: MIT */
/* The cells that the data set's tables share: whose row it is, and where in the code. */
#ifndef EXPORT_DATASET_CELLS_H
#define EXPORT_DATASET_CELLS_H

#include "export/parquet/parquet.h"
#include "query/naming/source_frames.h"
#include "query/query.h"

/* clang-format off */
#define TEXT_COLUMN(text) { .name = (text), .type = PARQUET_TEXT }
#define INTEGER_COLUMN(text) { .name = (text), .type = PARQUET_INTEGER }
#define ADDRESS_COLUMN(text) { .name = (text), .type = PARQUET_UNSIGNED }
#define REAL_COLUMN(text) { .name = (text), .type = PARQUET_REAL }
#define BOOLEAN_COLUMN(text) { .name = (text), .type = PARQUET_BOOLEAN }

/* Each of these is filled by the function below of the same name. */
#define RECORDING_CELLS TEXT_COLUMN("recording"), TEXT_COLUMN("host"), TEXT_COLUMN("cpu_model")
#define EVENT_CELLS RECORDING_CELLS, TEXT_COLUMN("event"), BOOLEAN_COLUMN("software_made")
#define PLACE_CELLS(prefix, address) \
	TEXT_COLUMN(prefix "object"), TEXT_COLUMN(prefix "build_id"), ADDRESS_COLUMN(address), \
	TEXT_COLUMN(prefix "addr_kind"), TEXT_COLUMN(prefix "symbol"), \
	INTEGER_COLUMN(prefix "offset"), TEXT_COLUMN(prefix "file"), INTEGER_COLUMN(prefix "line"), \
	TEXT_COLUMN(prefix "inlined"), TEXT_COLUMN(prefix "own_file"), \
	INTEGER_COLUMN(prefix "own_line")
#define MISPREDICT_CELLS \
	INTEGER_COLUMN("mispredicts"), INTEGER_COLUMN("predictions"), REAL_COLUMN("mispredict_rate")
/* clang-format on */

/* The recording that the rows come from. */
struct row_source {
	struct pebt_query *query; /* which has read it alone */
	const struct pebt_recording *recording;
	struct build_id_text id;
	uint64_t lost;                         /* records and samples */
	ARRAY(struct build_id_text) build_ids; /* by object; empty for one that has none */
};

/* A location with its names. Zeroed, it is not known. */
struct place {
	const char *object, *build_id, *address_kind, *symbol, *inlined, *file, *own_file;
	uint64_t address, offset;
	uint32_t line, own_line;
};

/* Once the query has run. False when memory runs out. */
bool row_source_open(struct row_source *source, struct pebt_query *query,
		     const struct pebt_recording *recording);
void row_source_close(struct row_source *source);

/* `object` is the number of the location's object. */
struct place place_of(const struct row_source *source, uint32_t object,
		      const struct symbolized *where, struct source_origin origin);

void recording_cells(struct parquet *file, const struct row_source *source);
void event_cells(struct parquet *file, const struct row_source *source, uint32_t event_kind);
void place_cells(struct parquet *file, const struct place *place);
void mispredict_cells(struct parquet *file, const struct tally *tally);

#endif
