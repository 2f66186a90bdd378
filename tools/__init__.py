"""Scripts for working on Sparring itself."""
