"""What a network costs on the hardware that will serve it."""
