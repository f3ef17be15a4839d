// SPDX-License-Identifier: MIT
// Runs turn0, turn1 and so on, one after the other, and frees the code of each for the next.
for (let turn = 0; turn < 20; turn++) {
  new Function(`return function turn${turn}() {
    let sum = ${turn};
    for (let i = 0; i < 1500000; i++) sum = (Math.imul(sum, 31) + i) % 1000003;
    return sum;
  }`)()();
  gc();
}
