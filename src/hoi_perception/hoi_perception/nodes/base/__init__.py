"""What every node is built on: lifecycle, parameters, links and diagnostics."""
