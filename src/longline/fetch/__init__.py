"""HTTP, politely: the client, the address guard, robots.txt and pacing."""
