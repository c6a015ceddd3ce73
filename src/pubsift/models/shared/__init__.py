"""What the architectures share: their interface, layers, features and training loop."""
