"""From an entry and its lock to a Dockerfile, a build script and an image."""
