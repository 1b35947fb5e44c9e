"""What every resource is built from. It knows nothing of any one entity."""
