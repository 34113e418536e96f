"""`python -m hoi_bringup` is the `hoi` command."""

from hoi_bringup.cli import main

main()
