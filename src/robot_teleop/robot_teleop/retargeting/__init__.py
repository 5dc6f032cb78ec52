"""From a person's pose to goal positions of a robot's joints."""
