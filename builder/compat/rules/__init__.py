"""The rules of `matrix check`, a module for each field that they judge."""
