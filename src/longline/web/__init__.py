"""The search site and its JSON API."""
