"""The index, one module per retrieval method, and the language model."""
