"""Parts of the viewer: its window, video, orbiting camera and overlays."""
