"""Top-down heatmap networks with COCO's 17 joints, such as ViTPose and TransPose (docs/heatmap.md)."""
