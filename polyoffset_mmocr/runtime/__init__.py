"""The torch network: loading it, and running it as fast as its device allows."""
