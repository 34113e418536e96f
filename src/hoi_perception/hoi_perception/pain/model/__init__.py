"""The network in PyTorch. Shapes: B images, T cells, P people, J joints, N queries, L layers."""
