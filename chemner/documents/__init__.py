"""One reader for each format, all giving the same passages and figures."""
