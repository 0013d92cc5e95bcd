"""Document to sentences to contexts to windows, once for training and inference alike."""
