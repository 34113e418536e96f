"""The network in PyTorch. Shapes: B pictures, T cells, P people, J joints, N queries, L layers."""
