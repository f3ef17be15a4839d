/* SPDX-License-Identifier: MIT */
/* It is never run: tests make up samples in it. Nearly all of `tally` comes from system headers. */
#include <string>
#include <unordered_map>
#include <vector>

using counts = std::unordered_map<std::string, int>;

static inline __attribute__((always_inline)) int count_of(const counts &known,
							  const std::string &word)
{
	auto found = known.find(word); /* the look-up */

	return found == known.end() ? 0 : found->second;
}

__attribute__((noinline)) int tally(const counts &known, const std::vector<std::string> &words)
{
	int sum = 0;

	for (const auto &word : words)
		sum += count_of(known, word);
	return sum;
}

int main(int argc, char **argv)
{
	return tally({ { "", argc } }, { argv, argv + argc });
}
