"""The paper's way to a network: compare backbones, search hyperparameters, repeat the training."""
