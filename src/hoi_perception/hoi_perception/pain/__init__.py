"""Trains, scores and exports PAIN, the Pose-Aware Interaction Network."""
