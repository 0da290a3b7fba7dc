"""From the outbox to the broker, as JSON topics or as Sparkplug B."""
