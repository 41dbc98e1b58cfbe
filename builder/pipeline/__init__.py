"""The stages of a build in order, with scheduling and resuming."""
