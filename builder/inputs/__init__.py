"""Everything that is fetched: locks, the download store, sources and patches."""
