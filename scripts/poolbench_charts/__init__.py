"""Draws what poolbench's JSON files say. Every statistic comes ready from the command.

JSON -> results.py -> charts/ (plain descriptions) -> drawing/ (matplotlib) -> page/ (HTML)
"""
