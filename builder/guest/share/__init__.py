"""Compiles one share of a build's objects into the cache, while other machines do the rest."""
