"""Installed as `sparring.deploy`, so that `sparring new` can copy the manifests."""
