// SPDX-License-Identifier: MIT
// Parses records, of which every fifth is bad and throws, and adds them up in a map.
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

struct entry {
	std::string account;
	long amount;
};

static entry parse(const std::string &line)
{
	size_t colon = line.find(':');

	if (colon == std::string::npos)
		throw std::invalid_argument(line);
	return { line.substr(0, colon), std::stol(line.substr(colon + 1)) };
}

__attribute__((noinline)) std::vector<entry> parse_all(int count)
{
	std::vector<entry> entries;

	for (int i = 0; i < count; i++) {
		try {
			entries.push_back(parse(std::to_string(i % 97) + (i % 5 ? ":" : "") +
						std::to_string(i)));
		} catch (const std::invalid_argument &) {
			entries.push_back({ "unknown", 1 });
		}
	}
	return entries;
}

__attribute__((noinline)) std::map<std::string, long> add_up(const std::vector<entry> &entries)
{
	std::map<std::string, long> sums;

	for (const entry &each : entries)
		sums[each.account] += each.amount;
	return sums;
}

__attribute__((noinline)) void report(const std::map<std::string, long> &sums)
{
	for (const auto &[account, sum] : sums)
		std::printf("%s %ld\n", account.c_str(), sum);
}

int main()
{
	report(add_up(parse_all(5000)));
}
