"""Subscriptions: finding what is news to each, queuing it, and sending it once."""
