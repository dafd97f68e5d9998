"""The browser. It has no network of its own: the crawler makes each request for it."""
