// SPDX-License-Identifier: MIT
// Counts and sorts made-up words: allocation, hashing and closures, under a JIT compiler.
let sum = 0;
for (let round = 0; round < 20; round++) {
	const counts = new Map();
	for (let i = 0; i < 200000; i++) {
		const word = ((i * 7919 + round) % 50021).toString(36);
		counts.set(word, (counts.get(word) ?? 0) + 1);
	}
	const words = [...counts.keys()].sort((a, b) => (a < b ? -1 : 1));
	sum += JSON.parse(JSON.stringify(words)).length;
}
console.log(sum);
