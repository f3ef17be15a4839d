/* SPDX-License-Identifier: MIT */
#include "query/function_search.h"

#include "model/mappings.h"
#include "query/state.h"

static const struct symbol *next_match(struct symbolizer *symbolizer, const struct dso *dso,
				       const char *pattern, size_t *next)
{
	const struct contents *known =
		dso->embedded.symbols.count ? &dso->embedded : dso_layout(dso);

	while (*next < known->symbols.count) {
		const struct symbol *symbol = &known->symbols.items[(*next)++];

		if (symbolizer_is_named(symbolizer, symbol, symbol->span, pattern))
			return symbol;
	}
	return NULL;
}

bool query_list_functions(const struct pebt_query *query, const char *pattern,
			  struct string_table *names)
{
	struct symbolizer *symbolizer = query_symbolizer(query);
	const struct symbol *symbol;

	array_each (dso, &symbolizer->dsos) {
		for (size_t next = 0; *dso && (*dso)->is_open &&
				      (symbol = next_match(symbolizer, *dso, pattern, &next));) {
			const char *name = symbolizer_name(
				symbolizer, dso_function(*dso, symbol->span.address));

			if (name && !strstr(symbol->name, "@plt") &&
			    !strstr(symbol->name, ".cold") &&
			    string_table_add(names, name) == KEY_NONE)
				return false;
		}
	}
	return true;
}

bool query_knows_function(const struct pebt_query *query, const char *pattern)
{
	struct symbolizer *symbolizer = query_symbolizer(query);
	const struct catalog *catalog = query_catalog(query);
	const struct notes *notes = symbolizer->notes;
	bool is_known = false;

	/* A selection may have passed over the chunks that name the object. */
	if (query_selected_function(query) == pattern)
		return selection_survey_found_function(query->survey);
	/* Remarks on files that no answer needed would only hide the message. */
	symbolizer->notes = NULL;
	for (uint32_t number = 1; !is_known && number <= catalog->objects.count; number++) {
		const struct location start = { .object = number,
						.is_run_time = object_is_anonymous(
							catalog_object(catalog, number)) };

		is_known = next_match(symbolizer, symbolizer_dso(symbolizer, start), pattern,
				      &(size_t){ 0 });
	}
	symbolizer->notes = notes;
	return is_known;
}
