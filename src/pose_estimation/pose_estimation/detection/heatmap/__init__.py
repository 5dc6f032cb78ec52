"""Top-down heatmap networks with COCO's 17 joints, such as ViTPose and TransPose.

docs/several-cameras.md says what a user's model must be. The crop, the colours and the decoding follow
ViTPose's `top_down_transform.py`, `post_transforms.py` and `top_down_eval.py`, and TransPose's
`JointsDataset.py`, `transforms.py` and `inference.py`. Both also average with a mirrored crop, which POSE
leaves out because it doubles the time. A network that was trained without unbiased data processing (UDP) runs
too, but its joints come out up to 3 pixels of the crop too far right and down.
"""
