"""How users see a FederatedLearning and get its model."""
