"""From results to a document: blocks of plain text, tables and chart data, in no particular format."""
