"""The data recipe and the training of the Image2SMILES paper."""
