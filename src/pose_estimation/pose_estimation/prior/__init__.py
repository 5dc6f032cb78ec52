"""The learned motion prior: what a short window of one camera's rays says about a body (MODEL_CARD.md)."""
