"""The props and what moves them: Bullet, and the people's limbs."""
