"""What a viewer needs in order to draw, play and describe a run. Nothing here knows of Qt."""
