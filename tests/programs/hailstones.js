// SPDX-License-Identifier: MIT
// Spends its time in collatz.
function collatz(value) {
  let steps = 0;
  for (; value !== 1; steps++) value = value % 2 === 0 ? value / 2 : 3 * value + 1;
  return steps;
}

function middle() {
  let steps = 0;
  for (let start = 1; start < Number(process.argv[2]); start++) steps += collatz(start);
  return steps;
}

middle();
