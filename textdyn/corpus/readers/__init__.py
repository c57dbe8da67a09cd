"""One module for each file format. A reader parses content and opens no file."""
