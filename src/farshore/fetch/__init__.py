"""HTTP downloads from addresses that users choose."""
