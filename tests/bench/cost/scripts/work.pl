use strict;
use warnings;
use Fcntl;

my $job = shift;
my ($argument) = @ARGV;
my $result = 0;
if ($job eq 'words') {
	my %count;
	while (<<>>) { $count{ lc $_ }++ for split }
	($result) = sort { $count{$b} <=> $count{$a} or $a cmp $b } keys %count;
} elsif ($job eq 'regex') {
	while (<<>>) {
		$result++ while /\b(\w)\w*\1\b/g;
		$result += s/([A-Z]\w+) (\w+)/$2 $1/g;
	}
} elsif ($job eq 'mandelbrot') {
	for my $point (0 .. $argument**2 - 1) {
		my ($re, $im) = (3 * ($point % $argument) / $argument - 2, 2 * $point / $argument**2 - 1);
		my ($x, $y, $steps) = (0, 0, 0);
		($x, $y) = ($x * $x - $y * $y + $re, 2 * $x * $y + $im) while $x * $x + $y * $y < 4 && $steps++ < 50;
		$result += $steps;
	}
} else {
	require DB_File;
	my $options = DB_File::BTREEINFO->new;
	$options->{cachesize} = 64 << 20;    # Or it spills to a file.
	my $tree = tie my %rows, 'DB_File', undef, O_RDWR | O_CREAT, 0600, $options or die "DB_File: $!";
	$tree->put($_ * 7919 % 1000003, "row $_") for 1 .. $argument;
	$result += !$tree->get($_, my $value) for 1 .. $argument;
}
print "$result\n";
