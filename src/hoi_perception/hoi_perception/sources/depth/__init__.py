"""Depth images, paired with colour images and registered to them."""
