# SPDX-License-Identifier: MIT
# Counts and sorts made-up words, in an interpreter that calls a function for each operation.
use strict;
use warnings;

my $sum = 0;
for my $round (1 .. 20) {
    my %counts;
    $counts{ sprintf '%x', ($_ * 7919 + $round) % 50021 }++ for 1 .. 200000;
    $sum += length join ' ', sort keys %counts;
}
print "$sum\n";
