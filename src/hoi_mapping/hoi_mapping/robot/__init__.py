"""From rules to masks and goals for Nav2."""
