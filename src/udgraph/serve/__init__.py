"""The HTTP service: UDPipe's REST API, routes of our own, and a page to try them."""
