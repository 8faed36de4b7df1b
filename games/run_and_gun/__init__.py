"""What run-and-gun games share: a scene that is read from RAM, and the features that are made from it."""
