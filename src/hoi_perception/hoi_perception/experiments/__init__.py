"""Repeats the experiments of Ozaki, Tran and Lee on public photos and clips."""
