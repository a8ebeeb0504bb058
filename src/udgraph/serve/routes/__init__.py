"""The routes of the service, with what they read and write."""
