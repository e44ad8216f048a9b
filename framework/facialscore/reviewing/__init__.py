"""The review page: a server on loopback, and in `page/` the modules that the browser runs."""
