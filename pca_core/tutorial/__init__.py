"""The data and figures of the Learn page."""
