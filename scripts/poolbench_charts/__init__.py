"""Draws what poolbench's JSON files say. Every statistic and verdict comes ready from the command.

JSON -> reading.py -> results.py -> charts/ (plain descriptions) -> drawing/ (matplotlib) -> page/
"""
