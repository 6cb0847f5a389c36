"""From results to a document, and from the document to files."""
