// A small C++ program for the viewer's tests. Each -D makes one part of it slower, as an edit
// might.
#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <string>
#include <sys/mman.h>
#include <vector>

#ifndef STOCK
#define STOCK 100000
#endif
#ifndef COLD_TRIPS
#define COLD_TRIPS 1000
#endif
#ifndef BOUND
#define BOUND 0x2000000
#endif
#ifndef SEARCHES
#define SEARCHES 20
#endif
#ifndef PAGES
#define PAGES 0
#endif
#ifndef COMPARISONS
#define COMPARISONS 1000
#endif

long count_orders(long orders), count_stock(long items);

using Name = std::string;
using Ledger = std::map<Name, std::vector<std::pair<Name, std::map<Name, long>>>>;

static volatile long sink, one = 1;

__attribute__((cold, noipa)) void complain()
{
	sink = 0;
}

__attribute__((noipa)) void validate(long rows)
{
	for (long row = 0; row < rows; row++) {
		sink = row;
		if (row % 100 == 99) {
			complain();
			for (long retry = 0; retry < COLD_TRIPS; retry++)
				sink = retry; // in the cold part
		}
	}
}

__attribute__((noipa)) void sweep()
{
	for (long at = 0; at != BOUND; at += 0x100)
		sink = at;
}

static inline long discounted(long price)
{
	return price - price / 7 - sink;
}

__attribute__((noipa)) long look_up(const Ledger &, const std::vector<long> &prices)
{
	long found = 0;

	for (long wanted = 0; wanted < SEARCHES; wanted++)
		found += std::count(prices.begin(), prices.end(), wanted); // the search
	return found;
}

template <typename Prices> __attribute__((noipa)) long total(const Prices &prices, long rounds)
{
	long sum = 0;

	while (rounds--)
		for (long price : prices)
			sum += discounted(price) +
			       (long)sizeof("a line that is far wider than any pane");
	return sum;
}

__attribute__((noipa)) void compare_names(const char *a, const char *b)
{
	for (long i = 0; i < COMPARISONS; i++)
		sink = strcmp(a + one, b + one);
}

// It takes long enough for a timer to find it, whether or not it touches new pages.
__attribute__((noipa)) void reserve(volatile char *pages)
{
	for (long turn = 0; turn < 50000000; turn++)
		sink = turn;
	for (long page = 0; page < PAGES; page++)
		pages[page * 4096] = 1; // the fault
}

int main(int argc, char **)
{
	const std::vector<long> prices(5000, 70);
	const std::deque<long> returns(5000, 7);
	const Name name(2000, 'x'), other(2000, 'x');

	if (argc > 1) {
		alignas(4096) static char pages[1 << 22];

		madvise(pages, sizeof(pages), MADV_NOHUGEPAGE);
		reserve(pages);
	}
	sink = count_orders(300000) + count_stock(STOCK);
	validate(10000);
	sweep();
	sink = look_up(Ledger(), prices);
	sink = total(prices, 30) + total(returns, 10);
	compare_names(name.c_str(), other.c_str());
}
