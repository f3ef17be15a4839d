# shellcheck shell=bash
# The workloads for fitting. None may run a program or library of pairs.sh, but for the C and C++ runtimes.

fit gzip gzip -c in/medium.txt
fit gunzip gzip -dc "$(repeated 2 in/text.gz)"
fit bzip2 bzip2 -c in/medium.txt
fit bunzip2 bzip2 -dc "$(repeated 2 in/text.bz2)"
fit xz xz -T1 -6 -c in/small.txt
fit unxz xz -T1 -dc in/text.xz
fit brotli brotli -q 6 -c in/medium.txt
fit unbrotli brotli -dc in/text.br

fit perl-words perl scripts/work.pl words "$(repeated 4 in/small.txt)"
fit perl-regex perl scripts/work.pl regex in/medium.txt
fit perl-mandelbrot perl scripts/work.pl mandelbrot 250
fit berkeley-db perl scripts/work.pl btree 150000
fit tcl tclsh8.6 scripts/queens.tcl 10
fit bash bash scripts/collatz.sh 900
fit m4 m4 -DN=24 scripts/fibonacci.m4

fit xmllint xmllint --noout in/large.xml
fit xsltproc xsltproc scripts/report.xsl in/small.xml
fit cmark cmark in/text.md

fit sha256sum sha256sum "$(repeated 4 in/large.txt)"
fit md5sum md5sum "$(repeated 16 in/large.txt)"
fit openssl-sha3 openssl dgst -sha3-256 "$(repeated 8 in/large.txt)"
fit openssl-scrypt openssl kdf -keylen 32 -kdfopt pass:a -kdfopt salt:b -kdfopt n:65536 -kdfopt r:8 -kdfopt p:1 SCRYPT

fit oggenc oggenc -Q --serial 1 -o - in/short.wav
fit opusenc opusenc --quiet --serial 1 in/short.wav -
fit lame lame --quiet in/short.wav -
fit openjpeg opj_decompress -quiet -i in/large.j2k -o discarded.ppm
fit optipng optipng -quiet -simulate -zc6 -zm8 -zs0 -f0,5 in/small.png

cc1=$(gcc -print-prog-name=cc1)
fit cc1 "$cc1" -quiet -fpreprocessed -frandom-seed=1 -O0 in/source.i -o -
fit cc1-O1 "$cc1" -quiet -fpreprocessed -frandom-seed=1 -O1 in/source.i -o -
fit tcc tcc -w -E "$(repeated 80 in/source.c)"
fit objdump objdump -d /usr/bin/bash

fit fftw-small bin/fftw-gcc-O2 1024 100000
fit fftw-large bin/fftw-gcc-O2 2097152 4
fit bc bc -lq scripts/pi.bc
fit pari gp -q -f -D nbthreads=1 -s 64M scripts/numbers.gp
fit primesieve primesieve -q -t1 -s256 2e9
fit glpsol glpsol --lp in/problem.lp
fit tred tred in/graph.dot
fit tsort tsort in/edges.txt
fit glib-tree bin/glib-gcc-O2 tree 300000
fit glib-hash bin/glib-gcc-O2 hash 1500000
fit glib-hash-large bin/glib-gcc-O2 hash 8000000
fit glib-tree-large bin/glib-gcc-O2 tree 1200000

fit sort sort --parallel=1 -S 200M "$(repeated 3 in/large.txt)"
fit sed sed -E 's/([a-z]+)ing\b/\1ed/g' in/large.txt
fit wc wc "$(repeated 4 in/large.txt)"

fit dd-small dd if=/dev/zero of=/dev/null bs=512 count=600000 status=none
fit dd-large dd if=/dev/zero of=/dev/null bs=128M count=8 status=none
fit du du -l "$(repeated 4 /usr/include/boost)"

# Not real programs, but the only measure of some kinds of work.
# shellcheck disable=SC2154 # The script that reads this one sets it.
[[ -e bin/kernels ]] || gcc -O2 -fno-math-errno -o bin/kernels "$here/kernels.c"
for kernel in divide:30000000 float-divide:30000000 x87:20000000 gather:30000000 copy:30000000:100 copy:1000000:8192 \
	copy:100:33554432 compare:5000000:256 atomic:20000000 serialise:4000000 mispredict:20000000 \
	load-at-random:40000000:{524288,8388608} load-at-random:20000000:134217728 chase:10000000:{524288,8388608} \
	chase:6000000:134217728 touch-pages:8:16777216 light-call:1500000 file-call:300000 mapping-call:80000 process-call:1000; do
	# shellcheck disable=SC2086 # Its parts are the arguments.
	fit "kernel-${kernel//:/-}" bin/kernels ${kernel//:/ }
done
