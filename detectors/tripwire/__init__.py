"""A nearly free sensor for one deployment: tiny fixed requests, whose replies move with any change of model.

`sensor.py` decides what to ask, `readings.py` how far a reply has moved, and `noise.py` when that is a trip.
"""
