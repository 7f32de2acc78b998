"""Real programs on this machine: fetching them, giving them identities, and supervising them."""
