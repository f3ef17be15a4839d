# shellcheck shell=bash
# The pairs for judging. Both sides of each do the same job.

# builds NAME SOURCE BUILD_A BUILD_B ARGUMENT...
builds() {
	pair optimisation "$1-$3" "bin/$2-$3" "$1-$4" "bin/$2-$4" "${@:5}"
}

# releases NAME PACKAGE PROGRAM VERSION_A VERSION_B ARGUMENT...
releases() {
	pair version "$1-$4" "env/$2-$4/bin/$3" "$1-$5" "env/$2-$5/bin/$3" "${@:6}"
}

# methods NAME DRIVER METHOD_A METHOD_B ARGUMENT...
methods() {
	pair algorithm "$1-$3" "bin/$2 $3" "$1-$4" "bin/$2 $4" "${@:5}"
}

builds stb-png stb gcc-O1 gcc-O3 decode 20 in/small.png
builds stb-jpeg stb gcc-O2 clang-O2 decode 8 in/large.jpg
builds stb-resize stb gcc-O2 gcc-O3 resize 2 in/large.jpg
builds stb-vorbis stb gcc-O1 clang-O2 vorbis 2 in/sound.ogg
builds stb-truetype stb gcc-O0 gcc-O2 font 60 /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
builds nlohmann json gcc-Os gcc-O2 nlohmann 2 in/records.json
builds rapidjson json gcc-O2 clang-O2 rapidjson 10 in/records.json
builds toml toml gcc-O1 gcc-O2 4 in/records.toml
builds xxhash xxhash gcc-Os gcc-O3 6000 in/small.txt
builds eigen-product eigen gcc-O2 clang-O2 product 1000
builds eigen-sparse eigen gcc-O1 gcc-O2 sparse 300
builds dijkstra graph gcc-O2 clang-O2 dijkstra 150000
builds fmt format gcc-Os gcc-O2 fmt 800000
builds std-map containers gcc-O0 gcc-O2 map 200000

releases python-objects python python 3.9 3.12 -S scripts/work.py objects 16
releases python-words python python 3.9 3.12 -S scripts/work.py words in/medium.txt
releases python-floats python python 3.9 3.12 -S scripts/work.py floats 250
releases sqlite-index sqlite sqlite3 3.32 3.46 -batch -init scripts/index.sql :memory: .quit
releases sqlite-join sqlite sqlite3 3.32 3.46 -batch -init scripts/join.sql :memory: .quit
releases jq jq jq 1.5 1.7 -c -f scripts/group.jq in/records.json
releases cjpeg libjpeg-turbo cjpeg 2.0 3.0 -quality 98 -sample 1x1 -progressive in/large.ppm
releases cwebp libwebp cwebp 1.0 1.4 -quiet in/large.ppm -o -
releases lz4-high lz4-c lz4 1.8 1.9.4 -9 -c in/large.txt
# The newer zstd would read and write in other threads.
zstd=(env/zstd-1.4.4/bin/zstd "env/zstd-1.5.6/bin/zstd --no-asyncio")
pair version zstd-1.4.4 "${zstd[0]}" zstd-1.5.6 "${zstd[1]}" -q --single-thread -9 -c in/medium.txt
pair version unzstd-1.4.4 "${zstd[0]}" unzstd-1.5.6 "${zstd[1]}" -dc "$(repeated 16 in/text.zst)"
pair version lua-trees-5.1 lua5.1 lua-trees-5.4 lua5.4 scripts/work.lua trees 16
pair version lua-sieve-5.2 lua5.2 lua-sieve-5.3 lua5.3 scripts/work.lua sieve 3000000

pair algorithm mawk mawk gawk env/gawk-5.3/bin/gawk -f scripts/words.awk in/medium.txt
pair algorithm duktape duk mujs mujs scripts/distance.js
pair algorithm pcre2-interpreted "pcre2grep --no-jit" pcre2-jit pcre2grep -c '[a-z]+(ing|tion).[a-z]+ly' in/large.txt
pair algorithm ripgrep-read "rg --no-mmap" ripgrep-mmap "rg --mmap" --no-config -j1 -c Sherlock "$(repeated 240 in/large.txt)"
pair algorithm lzop lzop lz4 env/lz4-c-1.8/bin/lz4 -c in/huge.txt
pair algorithm flac "flac --totally-silent -c" wavpack "wavpack -q -o -" in/long.wav
methods sort containers-gcc-O2 quick merge 2500000
methods sort-large containers-gcc-O2 heap quick 2000000
methods lookup containers-gcc-O2 map unordered 400000
methods hash containers-gcc-O2 unordered robin 1200000
methods json json-gcc-O2 nlohmann rapidjson 6 in/records.json
methods spanning-tree graph-gcc-O2 kruskal prim 80000
methods solve eigen-gcc-O2 lu qr 1200
methods format format-gcc-O2 stream fmt 700000
