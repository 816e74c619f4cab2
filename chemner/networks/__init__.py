"""The PyTorch modules. Importing one needs the `train` extra."""
