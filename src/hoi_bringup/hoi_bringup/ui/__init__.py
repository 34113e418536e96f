"""The browser page: its server, its JSON API, and what its buttons do. `nodes/ui_node` feeds it."""
