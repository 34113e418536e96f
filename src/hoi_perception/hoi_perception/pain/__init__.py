"""PAIN, the Pose-Aware Interaction Network. Only `model` and `training` import torch."""
