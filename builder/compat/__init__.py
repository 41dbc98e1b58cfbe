"""Facts about CUDA, torch and GPUs, and what follows from them."""
