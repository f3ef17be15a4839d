// SPDX-License-Identifier: MIT
// A suite for CodSpeed's plugin of tinybench. SIZE makes one of its benchmarks slower.
import { withCodSpeed } from "@codspeed/tinybench-plugin";
import { Bench } from "tinybench";

const size = Number(process.env.SIZE);
const bench = withCodSpeed(new Bench());
bench.add("repeat", () => JSON.parse(`[${"1,".repeat(size)}1]`));
bench.add("join", () => new Array(1000).fill("word").join());
await bench.run();
