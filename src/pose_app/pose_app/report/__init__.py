"""The report of a take: one HTML file that needs no network."""
