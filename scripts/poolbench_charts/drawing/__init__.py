"""Turns a described chart into pictures. Nothing here knows a metric or a workload."""
