"""The exercises, a module for each chapter. Reading on will show you the solutions."""
