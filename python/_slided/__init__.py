"""The native part of `slided`. It is a package of its own so that the command starts without importing the rest."""
