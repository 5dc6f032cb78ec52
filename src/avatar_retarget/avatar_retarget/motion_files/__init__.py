"""Motion in other tools' files: BVH in and out, GLB and TRC out (docs/avatars-and-files.md)."""
