# The program is added with the runner.
