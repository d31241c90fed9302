"""AndroidWorld's own server, which sets its tasks up on an emulator and scores them."""
