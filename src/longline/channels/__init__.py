"""Sending text to mail, chat services and webhooks."""
