"""Actions on their way to a tracker: queueing, delivering and retrying them."""
