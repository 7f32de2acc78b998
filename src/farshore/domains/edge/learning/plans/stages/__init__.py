"""The stages that rounds are made of. `round.py` says which kind of round has which."""
