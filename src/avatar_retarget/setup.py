from setuptools import find_packages, setup

setup(
    name="avatar_retarget",
    version="0.1.0",
    packages=find_packages(),
    package_data={"avatar_retarget": ["assets/*.*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/avatar_retarget"]),
        ("share/avatar_retarget", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "retarget = avatar_retarget.nodes:run_retarget",
            "vmc = avatar_retarget.nodes:run_vmc",
        ]
    },
)
