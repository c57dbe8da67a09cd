"""The renderers: terminal text, HTML, JSON and CSV."""
