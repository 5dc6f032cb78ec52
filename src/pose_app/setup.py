from setuptools import find_packages, setup

setup(
    name="pose_app",
    version="0.1.0",
    packages=find_packages(),
    package_data={"pose_app.report": ["assets/*.*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/pose_app"]),
        ("share/pose_app", ["package.xml"]),
    ],
)
