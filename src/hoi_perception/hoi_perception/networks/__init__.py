"""Pretrained networks, assembled as OpenVINO graphs straight from their weights."""
