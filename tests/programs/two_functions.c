/* SPDX-License-Identifier: MIT */
/* It is never run: tests make up samples in it. */
__attribute__((noinline)) static int callee(int value)
{
	return value * 7 + 1;
}

int main(int argc, char **argv)
{
	(void)argv;
	return callee(argc) > 8;
}
