from setuptools import find_packages, setup

setup(
    name="pose_estimation",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["*.npz", "levels/*.npz"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/pose_estimation"]),
        ("share/pose_estimation", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "landmarks = pose_estimation.nodes:run_landmarks",
            "fusion = pose_estimation.nodes:run_fusion",
        ]
    },
)
