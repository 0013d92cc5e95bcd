"""The paper's comparison of retrieval methods, from a configuration file to a report.

Worker processes import this package before they limit their threads, so it must not import numpy or torch.
"""
