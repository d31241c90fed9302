"""Getting a suite ready to run: its kits, its downloads, and whatever its family adds."""
