"""The application that turns reference lists and papers into bibliographic records."""
