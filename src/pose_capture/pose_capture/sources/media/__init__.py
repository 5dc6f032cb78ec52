"""What is read from inside a media file or stream: its images, sound, focal length and completeness."""
