"""Thin callers of the library: the server, the spaCy component and the Ray stages."""
