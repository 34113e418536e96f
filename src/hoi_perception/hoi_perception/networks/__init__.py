"""Pretrained networks: fetching their weights, building them and running them on OpenVINO."""
