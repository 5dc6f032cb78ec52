"""What movement scientists ask of a take: evenly sampled markers, gait events, and C3D files."""
