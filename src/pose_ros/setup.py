from setuptools import find_packages, setup

setup(
    name="pose_ros",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/pose_ros"]),
        ("share/pose_ros", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "container = pose_ros.nodes:run_container",
            "gateway = pose_ros.nodes:run_gateway",
            "humans = pose_ros.nodes:run_humans",
            "player = pose_ros.nodes:run_player",
            "recorder = pose_ros.nodes:run_recorder",
            "zenoh_router = pose_ros.network.zenoh_router:main",
            "bag_contents = pose_ros.bags.contents:main",
        ]
    },
)
