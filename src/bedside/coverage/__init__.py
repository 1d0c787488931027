"""What coders' decisions say about the models, and about each other."""
