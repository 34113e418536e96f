"""Pretrained networks: fetching their weights, assembling them and running them on OpenVINO."""
