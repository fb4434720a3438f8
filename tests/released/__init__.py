"""What each release promised. A folder here is named for its commit, and is never edited."""
