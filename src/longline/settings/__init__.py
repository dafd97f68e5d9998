"""Settings: what the owner writes in `longline.toml` and `topics/NAME.toml`."""
