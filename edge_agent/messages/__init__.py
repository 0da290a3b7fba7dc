"""What travels on the wire. The JSON Schemas and the AsyncAPI document are made from these types."""
