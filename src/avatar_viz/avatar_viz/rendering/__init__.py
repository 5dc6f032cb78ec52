"""OpenGL through Panda3D: buffers, skinned figures, shadows and the stage."""
