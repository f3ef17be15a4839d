// SPDX-License-Identifier: MIT

// Spends its time in collatz. With an argument, it waits for input instead.
public class Hailstones {
	static int collatz(long value) {
		int steps = 0;
		for (; value != 1; steps++)
			value = value % 2 == 0 ? value / 2 : 3 * value + 1;
		return steps;
	}

	static long middle() {
		long steps = 0;
		for (long start = 1; start < 700000; start++)
			steps += collatz(start);
		return steps;
	}

	public static void main(String[] arguments) throws java.io.IOException {
		System.out.println(arguments.length > 0 ? 0 : middle());
		if (arguments.length > 0)
			System.in.read();
	}
}
