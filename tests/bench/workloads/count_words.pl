# Keep Perl busy for ARGV[0] seconds: regular expressions, hashes and sorting.
use strict;
use warnings;

my $text = join " ", map { "word" . ($_ * 7919 % 5003) } 1 .. 40000;
while ((times)[0] < $ARGV[0]) {
    my %count;
    $count{$1}++ while $text =~ /(\w+)/g;
    my @ranked = sort { $count{$b} <=> $count{$a} || $a cmp $b } keys %count;
    (my $copy = $text) =~ s/word(\d+)/sprintf("%x", $1)/ge;
}
