"""The figures and text of the Learn page. `course` lists the steps."""
