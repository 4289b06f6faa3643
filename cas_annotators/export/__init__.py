"""Tables and pages from enriched XMI."""
