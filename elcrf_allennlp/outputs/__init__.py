"""The output formats that every task has, and what HTML pages and terminal tables share."""
