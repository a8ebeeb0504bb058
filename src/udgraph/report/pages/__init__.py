"""The HTML pages, which are filled from `report/templates`."""
