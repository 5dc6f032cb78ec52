from setuptools import find_packages, setup

setup(
    name="avatar_world",
    version="0.1.0",
    packages=find_packages(),
    package_data={"avatar_world": ["assets/*", "shaders/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/avatar_world"]),
        ("share/avatar_world", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "gestures = avatar_world.nodes:run_gestures",
            "room = avatar_world.nodes:run_room",
            "world = avatar_world.nodes:run_world",
        ]
    },
)
