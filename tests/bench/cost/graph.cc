#include "driver.hh"
#include <vector>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/kruskal_min_spanning_tree.hpp>
#include <boost/graph/prim_minimum_spanning_tree.hpp>

using namespace boost;
using Graph = adjacency_list<vecS, vecS, undirectedS, no_property, property<edge_weight_t, int>>;

int main(int argc, char **argv)
{
	require(argc == 3, "dijkstra|kruskal|prim VERTICES");
	std::string job = argv[1];
	int size = atoi(argv[2]);
	Graph graph(size);
	for (int i = 3; i < 3 * size; i++) {
		int other = next_random() % (i / 3);
		add_edge(i / 3, other, 1 + next_random() % 1000, graph);
	}
	std::vector<size_t> found(size);
	if (job == "dijkstra") {
		dijkstra_shortest_paths(graph, 0, distance_map(found.data()));
	} else if (job == "prim") {
		prim_minimum_spanning_tree(graph, found.data());
	} else {
		std::vector<Graph::edge_descriptor> tree;
		kruskal_minimum_spanning_tree(graph, std::back_inserter(tree));
		return finish(tree.size());
	}
	return finish(found.back());
}
