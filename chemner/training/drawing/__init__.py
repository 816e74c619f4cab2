"""Generated drawings, and training the image models on them."""
