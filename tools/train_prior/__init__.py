"""Trains the motion prior. Its model card is `pose_estimation/prior/MODEL_CARD.md`."""
