"""The HTTP service: UDPipe's REST API, JSON routes, and a page to try them."""
