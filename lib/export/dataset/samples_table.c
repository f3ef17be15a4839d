/* SPDX-License-Identifier: MIT */
#include "base/error.h"
#include "export/dataset/tables.h"
#include "model/data_source.h"
#include "model/privilege.h"

static const struct parquet_column columns[] = {
	EVENT_CELLS,
	INTEGER_COLUMN("time"),
	INTEGER_COLUMN("pid"),
	INTEGER_COLUMN("tid"),
	INTEGER_COLUMN("cpu"),
	TEXT_COLUMN("comm"),
	TEXT_COLUMN("privilege"),
	INTEGER_COLUMN("samples"),
	INTEGER_COLUMN("period"),
	BOOLEAN_COLUMN("exact"),
	PLACE_CELLS("", "addr"),
	ADDRESS_COLUMN("data_address"),
	INTEGER_COLUMN("latency"),
	TEXT_COLUMN("level"),
	{ 0 },
};

struct named_ip {
	struct place place;
	bool is_exact, is_hidden;
};

struct lister {
	const struct row_source *source;
	struct kept_samples *samples;
	ARRAY(struct named_ip) ips; /* by SPOOLED_IP */
	struct level_name levels[2 * LEVEL_IS_MISSED];
};

static bool name_ips(struct lister *lister)
{
	struct sampled_ips *ips = &lister->samples->ips;

	if (!sampled_ips_group(ips, CODE_BY_OBJECT) ||
	    !array_reset(&lister->ips, ips->ips.count + 1))
		return false;
	for (size_t i = 0; i < ips->ips.count; i++) {
		const struct grouped_ip *ip = &ips->ips.items[i];
		struct symbolized where = symbolize(ips->symbolizer, ip->location);

		lister->ips.items[i + 1] = (struct named_ip){
			.place = place_of(lister->source, ip->location.object, &where,
					  symbolize_origin(ips->symbolizer, &where)),
			.is_exact = ip->is_exact,
			.is_hidden = ip->is_hidden
		};
	}
	return true;
}

static bool add_row(struct parquet *file, const struct lister *lister, const uint64_t *fields)
{
	const struct named_ip *ip = &lister->ips.items[fields[SPOOLED_IP]];
	uint64_t has = fields[SPOOLED_HAS], comm = fields[SPOOLED_COMM];
	uint8_t level = has & PEBT_HAS_DATA_SOURCE
				? data_source_decode(fields[SPOOLED_DATA_SOURCE]).level
				: 0;

	if (ip->is_hidden)
		return true;
	event_cells(file, lister->source, (uint32_t)fields[SPOOLED_EVENT_KIND]);
	parquet_count(file, has & PEBT_HAS_TIME, fields[SPOOLED_TIME]);
	parquet_word(file, has & PEBT_HAS_THREAD, fields[SPOOLED_PID]);
	parquet_word(file, has & PEBT_HAS_THREAD, fields[SPOOLED_TID]);
	parquet_count(file, has & PEBT_HAS_CPU, fields[SPOOLED_CPU]);
	parquet_text(file, comm ? lister->samples->comms.strings.items[comm - 1] : NULL);
	parquet_text(file, privilege_name(fields[SPOOLED_PRIVILEGE]));
	parquet_count(file, true, fields[SPOOLED_REPEATS]);
	parquet_count(file, fields[SPOOLED_PERIOD], fields[SPOOLED_PERIOD]);
	parquet_word(file, has & PEBT_HAS_IP, ip->is_exact);
	place_cells(file, &ip->place);
	parquet_word(file, has & PEBT_HAS_DATA_ADDRESS, fields[SPOOLED_DATA_ADDRESS]);
	/* A latency of 0 was not measured. */
	parquet_count(file, fields[SPOOLED_LATENCY], fields[SPOOLED_LATENCY]);
	parquet_text(file, *lister->levels[level].text ? lister->levels[level].text : NULL);
	return parquet_end_row(file);
}

static int list_samples(struct table_file *table, const struct lister *lister,
			struct pebt_error *err)
{
	struct sample_spool *spool = &lister->samples->spool;
	struct parquet file;
	int ret = parquet_begin(&file, &table->sink, columns, spool->count, err);

	if (ret < 0)
		return ret;
	ret = sample_spool_rewind(spool, err);
	for (uint64_t i = 0; ret == 0 && i < spool->count; i++)
		if ((ret = sample_spool_next(spool, err)) == 0 &&
		    !add_row(&file, lister, spool->last.fields))
			break;
	return table_file_end(table, &file, ret, err);
}

int write_samples_table(struct table_file *table, const struct row_source *source,
			struct kept_samples *samples, struct pebt_error *err)
{
	struct lister lister = { .source = source, .samples = samples };
	int ret;

	for (size_t level = 0; level < COUNT_OF(lister.levels); level++)
		lister.levels[level] = memory_level_name((uint8_t)level);
	ret = name_ips(&lister) ? list_samples(table, &lister, err) : error_no_memory(err);
	array_free(&lister.ips);
	return ret;
}
