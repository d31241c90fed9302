"""Making instances from a project's history, and turning the drafts into a suite. See docs/mining.md."""
