"""The data of the Learn page. Every decomposition uses the same fitting code as a user's table."""
