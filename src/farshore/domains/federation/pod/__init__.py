"""The programs that run in Flower's pods, in the user's image.

They travel in a ConfigMap, under another package name. So they import only each other, relatively,
the standard library of Python 3.10, and Flower with what it depends on.
"""
