"""What the operator knows of devices and attempts in memory, and its link to them."""
