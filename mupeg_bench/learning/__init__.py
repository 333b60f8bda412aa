"""What training and running any of the networks needs."""
