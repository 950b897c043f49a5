"""Arrays in, arrays out. n is the number of rows, p of columns and k of components."""
