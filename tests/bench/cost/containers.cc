#include "driver.hh"
#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

#include <tsl/robin_map.h>

template <typename Map> static size_t tally(const std::vector<uint32_t> &keys)
{
	Map counts;
	size_t found = 0;
	for (uint32_t key : keys)
		counts[key % keys.size() * 2654435761]++;
	for (uint32_t key : keys)
		found += counts.count(key / 7 % keys.size() * 2654435761);
	return found;
}

int main(int argc, char **argv)
{
	require(argc == 3, "map|unordered|robin|quick|merge|heap KEYS");
	std::string job = argv[1];
	std::vector<uint32_t> keys(atoi(argv[2]));
	std::generate(keys.begin(), keys.end(), next_random);
	if (job == "map")
		return finish(tally<std::map<uint32_t, int>>(keys));
	if (job == "unordered")
		return finish(tally<std::unordered_map<uint32_t, int>>(keys));
	if (job == "robin")
		return finish(tally<tsl::robin_map<uint32_t, int>>(keys));
	if (job == "quick") {
		std::sort(keys.begin(), keys.end());
	} else if (job == "merge") {
		std::stable_sort(keys.begin(), keys.end());
	} else {
		std::make_heap(keys.begin(), keys.end());
		std::sort_heap(keys.begin(), keys.end());
	}
	return finish(keys[keys.size() / 2]);
}
