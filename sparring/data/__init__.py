"""What moves between services: the game's spec, unrolls, the ring and tensor files."""
