#include "driver.hh"

#include <glib.h>

static int compare(gconstpointer a, gconstpointer b)
{
	return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

int main(int argc, char **argv)
{
	require(argc == 3, "tree|hash KEYS");
	bool ordered = std::string(argv[1]) == "tree";
	int size = atoi(argv[2]), found = 0;
	GTree *tree = g_tree_new(compare);
	GHashTable *table = g_hash_table_new(g_direct_hash, g_direct_equal);
	for (int i = 0; i < size; i++) {
		gpointer key = GINT_TO_POINTER(1 + next_random() % (2 * size));
		gpointer wanted = GINT_TO_POINTER(1 + next_random() % (2 * size));
		if (ordered) {
			g_tree_insert(tree, key, key);
			found += g_tree_lookup(tree, wanted) != nullptr;
		} else {
			g_hash_table_insert(table, key, key);
			found += g_hash_table_contains(table, wanted);
		}
	}
	return finish(found);
}
