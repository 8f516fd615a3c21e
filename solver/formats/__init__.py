"""Reading and writing what people type and store."""
