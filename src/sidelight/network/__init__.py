"""The encoder, the head and the CRF. A Hugging Face checkpoint is the same network with zero transitions."""
