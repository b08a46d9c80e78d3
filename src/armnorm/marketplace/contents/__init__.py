"""Which files go into the package: those that something in it names."""
