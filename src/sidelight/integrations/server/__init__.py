"""The HTTP service and its page. The modules other than `settings` need the extra `serve`."""
