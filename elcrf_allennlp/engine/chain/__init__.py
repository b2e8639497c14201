"""The chain in numpy: sums over paths, Viterbi and n-best."""
