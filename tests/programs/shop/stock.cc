// Its helper has the name and the code of the one in orders.cc.
__attribute__((noipa)) static long helper(long count)
{
	volatile long seen = 0;

	while (count--)
		seen = seen + 1;
	return seen;
}

long count_stock(long count)
{
	return helper(count) + 1;
}
