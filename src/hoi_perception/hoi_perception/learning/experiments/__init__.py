"""`hoi experiments`: repeats those of Ozaki, Tran and Lee on public data."""
