"""Whole studies. The process that hands out the work imports nothing heavy."""
