"""The container engine. The only importer of docker."""
