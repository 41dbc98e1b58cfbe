"""torchbuild's implementation. Private: the commands and files are the public interface."""
